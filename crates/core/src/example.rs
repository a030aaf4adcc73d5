//! A labelled row, as components see it.

/// A labelled row. It has the label in each form, so that any subset of examples stays whole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct Example {
    /// The row.
    pub row: u32,
    /// Its label, of two classes. False for any other [`Target`](crate::Target).
    pub positive: bool,
    /// Its class. Of two, the negative is 0 and the positive 1. For a number it is 0.
    pub class: u16,
    /// Its number, of which higher is better. Of two classes, it is the class.
    pub value: f32,
}

impl Example {
    /// A positive or a negative.
    #[inline]
    pub const fn new(row: u32, positive: bool) -> Self {
        Self { row, positive, class: positive as u16, value: positive as u8 as f32 }
    }

    /// A row of one of several classes.
    pub const fn of_class(row: u32, class: u16) -> Self {
        Self { row, positive: false, class, value: 0.0 }
    }

    /// A row with a number.
    pub const fn of_value(row: u32, value: f32) -> Self {
        Self { row, positive: false, class: 0, value }
    }

    /// The same label on another row.
    pub const fn at(self, row: u32) -> Self {
        Self { row, ..self }
    }

    /// The label as +1 or −1.
    #[inline]
    pub fn sign(self) -> f32 {
        if self.positive { 1.0 } else { -1.0 }
    }
}
