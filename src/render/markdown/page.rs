//! A page of folded lists that keeps within a size, and says what it leaves out.

/// GitHub refuses a comment of more characters than this, and a character takes at least a byte.
pub const MAX_COMMENT_BYTES: usize = 65_536;
/// Nobody reads a longer list. `--limit` says otherwise.
const MAX_ITEMS: usize = 40;
/// A list that starts unfolded must not push all else out of sight.
const MAX_OPEN_LINES: usize = 30;

#[derive(Default)]
pub struct Section {
    /// The line that shows while it is folded, in HTML.
    pub summary: String,
    /// It starts unfolded, if it is short.
    pub is_urgent: bool,
    /// What stands above the items, such as a table's header.
    pub head: String,
    /// Each ends its line. The last go first where there is no room.
    pub items: Vec<String>,
    /// A command that lists all items.
    pub lister: Option<&'static str>,
}

impl Section {
    fn text(&self, shown: usize) -> String {
        let Self { summary, head, items, .. } = self;
        let body = items[..shown].concat();
        let is_open = self.is_urgent && body.lines().count() <= MAX_OPEN_LINES;
        let open = if is_open { " open" } else { "" };
        let cut = match (items.len() - shown, self.lister) {
            (0, _) => String::new(),
            (rest, None) => format!("\n… and {rest} more.\n"),
            (rest, Some(command)) => format!("\n… and {rest} more, which `{command}` lists.\n"),
        };
        format!("<details{open}><summary>{summary}</summary>\n\n{head}{body}{cut}\n</details>\n\n")
    }

    /// With as many items as fit in `room`, up to `max_items`.
    fn within(&self, room: usize, max_items: usize) -> String {
        let mut size = self.text(0).len();
        let fits = |item: &&String| {
            size += item.len();
            size <= room
        };
        self.text(self.items.iter().take(max_items).take_while(fits).count())
    }
}

/// Each section gets an equal share of `room`, and what a short one does not need goes to the others.
pub fn fitted(sections: &[Section], mut room: usize, limit: Option<usize>) -> String {
    let max_items = limit.unwrap_or(MAX_ITEMS);
    let mut texts = Vec::from_iter(sections.iter().map(|it| it.within(room, max_items)));
    let mut by_size = Vec::from_iter(0..sections.len());
    by_size.sort_by_key(|&at| texts[at].len());
    for (done, at) in by_size.into_iter().enumerate() {
        let share = room / (sections.len() - done);
        if texts[at].len() > share {
            texts[at] = sections[at].within(share, max_items);
        }
        room = room.saturating_sub(texts[at].len());
    }
    texts.concat()
}

/// `1 route` or `2 routes`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
