//! Feeds a parser mutations of good input. `CODALOG_FUZZ_SECONDS` turns the quick seeded run into
//! a long one with a new seed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;

const QUICK_ROUNDS: usize = 2000;
const MAX_CHARS: usize = 4000;
/// The pool has this many texts for each seed. One of them stays the seed itself.
const POOL_PER_SEED: usize = 8;
const ODDITIES: [&str; 16] = [
    "\0",
    "\n",
    "\r\n",
    "\\",
    "\"",
    "'",
    "%",
    "%ff",
    "é",
    "日",
    "🦀",
    "\u{feff}",
    "İ",
    "::",
    "-1",
    "99999999999999999999",
];

/// Cuts, repeats or inserts something at a random place. `donor` is a text to take a piece from.
fn mutate(rng: &mut Rng, text: &mut Vec<char>, donor: &str) {
    let start = rng.usize(..=text.len());
    let end = text.len().min(start + rng.usize(..12));
    let (removed, added): (_, Vec<char>) = match rng.u8(..6) {
        0 => (start..end, Vec::new()),
        1 => (start..text.len(), Vec::new()),
        2 => (start..start, text[start..end].repeat(rng.usize(1..40))),
        3 => (start..start, ODDITIES[rng.usize(..ODDITIES.len())].chars().collect()),
        4 => (start..text.len().min(start + 1), vec![rng.char(' '..='~')]),
        _ => (start..end, piece_of(rng, donor)),
    };
    text.splice(removed, added);
    text.truncate(MAX_CHARS);
}

fn piece_of(rng: &mut Rng, text: &str) -> Vec<char> {
    let start = rng.usize(..=text.chars().count());
    text.chars().skip(start).take(rng.usize(..40)).collect()
}

fn mutant(rng: &mut Rng, pool: &[String], seeds: &[&str]) -> String {
    let mut text = Vec::from_iter(pool[rng.usize(..pool.len())].chars());
    for _ in 0..rng.usize(1..4) {
        let donor = seeds[rng.usize(..seeds.len())];
        mutate(rng, &mut text, donor);
    }
    String::from_iter(text)
}

/// `read` must not panic, and says whether it accepts a text. Some that it accepts breed further.
pub fn run(seeds: &[&str], mut read: impl FnMut(&str) -> bool) {
    let seconds = std::env::var("CODALOG_FUZZ_SECONDS").ok();
    let deadline =
        seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds.parse().unwrap()));
    let is_over = |rounds| match deadline {
        Some(deadline) => Instant::now() >= deadline,
        None => rounds >= QUICK_ROUNDS,
    };
    let mut rng = if deadline.is_some() { Rng::new() } else { Rng::with_seed(1) };
    let mut pool = Vec::from_iter(seeds.repeat(POOL_PER_SEED).into_iter().map(str::to_owned));
    let mut accepted = 0;
    let mut refused = 0;
    while !is_over(accepted + refused) {
        let text = mutant(&mut rng, &pool, seeds);
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&text)));
        if outcome.unwrap_or_else(|_| panic!("on {text:?}")) {
            accepted += 1;
            let replaced = rng.usize(seeds.len()..pool.len());
            pool[replaced] = text;
        } else {
            refused += 1;
        }
    }
    eprintln!("refused {refused}, accepted {accepted}");
    assert!(accepted > 0 && refused > 0, "the mutations do not probe the parser");
}
