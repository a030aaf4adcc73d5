//! Digital object identifiers.

/// `10.1000/abc` from any link or citation that holds it.
pub(super) fn bare_doi(cell: &str) -> Option<String> {
    // A publisher's own identifier may come first, as in "JRE.110.594 [pii] 10.5555/JRE.110.594".
    let is_prefix = |start: &usize| {
        let mut rest = cell[start + 3..].bytes().take(20);
        matches!(rest.find(|byte| !byte.is_ascii_digit() && *byte != b'.'), Some(b'/' | b'%'))
    };
    let mut starts = (0..cell.len()).filter(|&at| cell.as_bytes()[at..].starts_with(b"10."));
    let start = starts.find(is_prefix)?;
    let mut doi = cell[start..].split_whitespace().next()?.to_lowercase();
    if doi.contains(['%', '\\', '{', '?', '&']) {
        doi = unescaped(doi.split('?').next()?);
    }
    // A publisher's link goes on after the DOI.
    let views = ["/abstract", "/full", "/pdf", "/epdf"];
    let mut bare =
        doi.trim_end_matches("[doi]").trim_end_matches(['.', ',', ';', '/', '"', '\'', ']']);
    bare = views.iter().find_map(|view| bare.strip_suffix(view)).unwrap_or(bare);
    doi.truncate(bare.len());
    doi.split_once('/').is_some_and(|(_, suffix)| !suffix.is_empty()).then_some(doi)
}

/// Undoes the escapes of links, HTML and BibTeX.
fn unescaped(doi: &str) -> String {
    let doi = doi.replace(['\\', '{', '}'], "").replace("&lt;", "<").replace("&gt;", ">");
    let mut parts = doi.split('%');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => plain.extend([char::from(byte).encode_utf8(&mut [0; 2]), &part[2..]]),
            None => plain.extend(["%", part]),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::bare_doi;

    #[test]
    fn finds_one_doi_in_every_spelling() {
        for cell in [
            "10.5555/S01(02)_3",
            "https://dx.doi.org/10.5555%2FS01%2802%29_3",
            "doi: 10.5555/s01(02)\\_3.",
            "JRE.110.594 [pii] 10.5555/S01(02)_3 [doi]",
            "https://example.org/doi/10.5555/s01(02)_3/full?from=search",
        ] {
            assert_eq!(bare_doi(cell).as_deref(), Some("10.5555/s01(02)_3"), "{cell}");
        }
        assert_eq!(bare_doi("10.5555/"), None);
    }
}
