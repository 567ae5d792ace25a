//! A list for what few definitions have.

use std::ops::Deref;

/// It takes one word while it is empty, where a `Vec` takes three.
#[expect(clippy::box_collection, reason = "the box is what makes it small")]
pub struct ThinList<T>(Option<Box<Vec<T>>>);

impl<T> ThinList<T> {
    pub fn new() -> Self {
        Self(None)
    }

    pub fn push(&mut self, item: T) {
        self.0.get_or_insert_default().push(item);
    }
}

impl<T> Deref for ThinList<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.0.as_ref().map_or(&[], |items| items)
    }
}

impl<'l, T> IntoIterator for &'l ThinList<T> {
    type Item = &'l T;
    type IntoIter = std::slice::Iter<'l, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
