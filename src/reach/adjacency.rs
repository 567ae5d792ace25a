//! Lists that belong to numbered things, all in one allocation.

pub struct Adjacency<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Adjacency<T> {
    /// Each of `entries` has the number of its list, below `count`. A list keeps their order.
    pub fn new(count: usize, entries: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        entries.clone().for_each(|(list, _)| starts[list + 1] += 1);
        for list in 0..count {
            starts[list + 1] += starts[list];
        }
        let Some((_, filler)) = entries.clone().next() else {
            return Self { starts, items: Vec::new() };
        };
        let mut items = vec![filler; starts[count] as usize];
        let mut next = starts.clone();
        entries.for_each(|(list, item)| {
            items[next[list] as usize] = item;
            next[list] += 1;
        });
        Self { starts, items }
    }

    #[inline]
    pub fn of(&self, list: usize) -> &[T] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}
