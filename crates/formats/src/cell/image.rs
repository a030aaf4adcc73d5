//! Paths of images.

use super::is_one_of;

pub(crate) fn is_image(cell: &str) -> bool {
    const EXTENSIONS: &[&str] =
        &["png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff", "avif"];
    let stem = cell.trim().trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    stem.ends_with('.') && is_one_of(&cell.trim()[stem.len()..], EXTENSIONS)
}

/// Whether at least half of some cells are. The listing of a folder has other files too.
pub(crate) fn are_images<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let (all, images) =
        cells.fold((0, 0), |(all, images), cell| (all + 1, images + usize::from(is_image(cell))));
    images > 0 && 2 * images >= all
}
