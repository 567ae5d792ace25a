//! Fits sections into a budget. Each gets its first lines before any gets more.

use std::collections::BTreeSet;

use crate::render::Listing;
use crate::render::explore::Budget;

/// For the ` [12 of 345]` after a heading.
const COUNT_CHARS: usize = 16;

#[derive(Default)]
pub struct Item<'a> {
    pub text: String,
    /// The items of a group stand together, under this line if it is not empty.
    pub group: String,
    /// The file that it shows.
    pub file: Option<&'a str>,
}

impl From<String> for Item<'_> {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

pub struct Section<'a> {
    heading: String,
    /// The most important first.
    items: Vec<Item<'a>>,
    /// How many items it takes in each round.
    stride: usize,
    taken: usize,
    groups: BTreeSet<String>,
    /// Otherwise they stand in the order of their first items.
    has_sorted_groups: bool,
}

impl<'a> Section<'a> {
    pub fn new(heading: &str, stride: usize, items: impl IntoIterator<Item = Item<'a>>) -> Self {
        let items = items.into_iter().collect();
        Self {
            heading: heading.to_owned(),
            items,
            stride,
            taken: 0,
            groups: BTreeSet::new(),
            has_sorted_groups: false,
        }
    }

    pub fn with_sorted_groups(self) -> Self {
        Self { has_sorted_groups: true, ..self }
    }

    /// Says whether it got any.
    fn take_more(&mut self, budget: &mut Budget) -> bool {
        let before = self.taken;
        for item in self.items.iter().skip(before).take(self.stride) {
            let mut chars = item.text.chars().count() + "\n  ".len();
            if self.taken == 0 {
                chars += self.heading.chars().count() + COUNT_CHARS;
            }
            if !self.groups.contains(&item.group) {
                chars += item.group.chars().count() + "\n ".len();
            }
            if !budget.spend(chars) {
                break;
            }
            self.groups.insert(item.group.clone());
            self.taken += 1;
        }
        self.taken > before
    }

    fn write_to(&self, listing: &mut Listing<'a>) {
        let has_heading = !self.heading.is_empty();
        if has_heading && self.taken > 0 {
            listing.text.extend(["\n", &self.heading]);
            if self.taken < self.items.len() {
                listing.text += &format!(" [{} of {}]", self.taken, self.items.len());
            }
            listing.text.push('\n');
        }
        let taken = &self.items[..self.taken];
        let mut written = BTreeSet::new();
        let mut groups = Vec::from_iter(taken.iter().map(|item| &item.group));
        groups.retain(|&group| written.insert(group));
        if self.has_sorted_groups {
            groups.sort_unstable();
        }
        for group in groups {
            if !group.is_empty() {
                listing.text += &format!(" {}\n", on_one_line(group));
            }
            let indent = " ".repeat(usize::from(has_heading) + usize::from(!group.is_empty()));
            for item in taken.iter().filter(|item| item.group == *group) {
                listing.text += &format!("{indent}{}\n", on_one_line(&item.text));
                listing.files.extend(item.file);
            }
        }
    }
}

/// Names come from the project, and must not pass for lines of the page or steer a terminal.
fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn fit<'a>(mut sections: Vec<Section<'a>>, mut budget: Budget) -> Listing<'a> {
    let mut is_growing = true;
    while is_growing {
        is_growing = false;
        for section in &mut sections {
            is_growing |= section.take_more(&mut budget);
        }
    }
    let mut listing = Listing::default();
    for section in &sections {
        section.write_to(&mut listing);
    }
    if sections.iter().any(|section| section.taken < section.items.len()) {
        listing.text +=
            "\nSome lists are cut. Raise max_tokens, or ask for the overview of one folder.\n";
    }
    listing
}
