//! The links between the pages.

use crate::pages::Page;

fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
}

#[test]
fn every_link_leads_somewhere() {
    for page in Page::all() {
        let (path, prose) = (&page.path, page.prose());
        let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_section = || {
                let prose = Page::read(target.to_str().unwrap()).prose();
                prose.lines().any(|line| line.starts_with('#') && anchor(line) == section)
            };
            let found = target.exists() && (section.is_empty() || has_section());
            assert!(found, "{}: {link}", path.display());
        }
    }
}
