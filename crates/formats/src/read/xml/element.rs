//! The elements of one record, with their text.

use std::ops::Range;

/// An element as it is stored. Its text is a stretch of the record's.
pub(super) struct Node {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Node>,
    pub text: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    pub node: &'a Node,
    /// All the text of the record.
    pub all_text: &'a str,
}

impl<'a> Element<'a> {
    pub fn name(self) -> &'a str {
        &self.node.name
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attributes.iter().find(|it| it.0 == name).map(|it| it.1.as_str())
    }

    /// Its text and that of the elements inside it, on one line.
    pub fn text(self) -> String {
        self.all_text[self.node.text.clone()].split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Its text, line by line.
    pub fn lines(self) -> impl Iterator<Item = &'a str> {
        self.all_text[self.node.text.clone()].split(['\n', '\r']).map(str::trim)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children.iter().map(move |node| Self { node, ..self })
    }

    /// The elements at a path such as `Journal/Title`.
    pub fn all(self, path: &str) -> Vec<Self> {
        let mut found = vec![self];
        for name in path.split('/') {
            found =
                found.iter().flat_map(|it| it.children()).filter(|it| it.name() == name).collect();
        }
        found
    }

    /// The text of the first element at a path, which is empty if there is none.
    pub fn text_at(self, path: &str) -> String {
        self.all(path).first().map(|element| element.text()).unwrap_or_default()
    }
}
