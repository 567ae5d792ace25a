//! Shows long work, and only on a terminal.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::analysis::Listener;

/// Work that is quicker than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    start: Instant,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}")
            .expect("the template is valid");
        Self { bar: ProgressBar::no_length().with_style(style), start: Instant::now() }
    }

    pub fn report(&self, what: &str, done: usize, total: usize) {
        if self.start.elapsed() > PATIENCE {
            if self.bar.is_finished() {
                self.bar.reset();
            }
            self.bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
            self.bar.set_message(what.to_owned());
        }
        if done == total {
            self.clear();
        }
    }

    pub fn listener(&self) -> Listener {
        let progress = self.clone();
        Arc::new(move |what: &str, done, total| progress.report(what, done, total))
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}
