//! The fields of the record that is being read.

/// A tag, which has at most five bytes, padded with zeros.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Tag([u8; 8]);

impl Tag {
    #[inline]
    pub fn new(tag: &str) -> Self {
        Self(tag.bytes().rev().fold(0, |all, byte| all << 8 | u64::from(byte)).to_le_bytes())
    }

    pub fn key(self) -> u64 {
        u64::from_le_bytes(self.0)
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

/// Which of the fields that say what a work is a record has.
#[derive(Clone, Copy, Default)]
pub(super) struct Content(u8);

impl Content {
    /// A title or an abstract.
    const TEXT: Self = Self(0b11);

    pub fn add(&mut self, column: &str) {
        let columns = ["title", "abstract", "authors", "doi"];
        if let Some(bit) = columns.iter().position(|it| *it == column) {
            self.0 |= 1 << bit;
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Default)]
pub(super) struct Record {
    pub line: u32,
    /// Whether it has the tag that opens a record.
    pub is_opened: bool,
    pub content: Content,
    /// The values, side by side.
    pub text: String,
    /// Each field's tag, and where its value starts. It ends where the next starts.
    fields: Vec<(Tag, usize)>,
}

impl Record {
    pub fn push(&mut self, tag: Tag, value: &str) {
        self.fields.push((tag, self.text.len()));
        self.text += value;
    }

    /// Whether it is a record, and not just some tags between two.
    pub fn is_started(&self) -> bool {
        self.is_opened || self.content.overlaps(Content::TEXT)
    }

    pub fn len(&self) -> usize {
        self.fields.len()
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// What it holds in memory, as fields with no value take room too.
    pub fn size(&self) -> usize {
        self.text.len() + self.fields.len()
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.fields.clear();
        (self.is_opened, self.content) = Default::default();
    }

    /// Moves fields from its start to the end of another record.
    pub fn move_first_fields(&mut self, count: usize, other: &mut Self) {
        for (tag, value) in self.iter().take(count) {
            other.push(tag, value);
        }
        let length = self.fields.get(count).map_or(self.text.len(), |next| next.1);
        self.text.drain(..length);
        self.fields.drain(..count);
        for (_, start) in &mut self.fields {
            *start -= length;
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Tag, &str)> + ExactSizeIterator {
        self.fields.iter().enumerate().map(|(at, &(tag, start))| {
            let end = self.fields.get(at + 1).map_or(self.text.len(), |next| next.1);
            (tag, &self.text[start..end])
        })
    }

    pub fn starts_with(&self, tag: &str) -> bool {
        self.fields.first().is_some_and(|field| field.0 == Tag::new(tag))
    }

    pub fn has(&self, tag: &str) -> bool {
        self.fields.iter().any(|field| field.0 == Tag::new(tag))
    }

    /// The first value of a tag.
    pub fn first(&self, tag: &str) -> Option<&str> {
        let wanted = Tag::new(tag);
        self.iter().find(|(tag, value)| *tag == wanted && !value.is_empty()).map(|field| field.1)
    }
}
