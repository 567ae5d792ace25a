//! The rows and the time of each rule of a query, as text.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::meter::{ClauseOrigin, Cost};
use crate::query::Query;

const TITLES: [&str; 5] = ["rule", "defined at", "rows", "rows read", "ms"];
/// The columns after these have numbers.
const TEXT_COLUMNS: usize = 2;

/// The slowest rule comes first. All the copies that the planner has made of a rule count as it.
pub fn profile(query: &Query, clauses: Vec<(ClauseOrigin, Cost)>) -> String {
    let mut rules = BTreeMap::<(String, String), Cost>::new();
    let mut reordered = BTreeSet::new();
    for (origin, cost) in clauses {
        if cost.is_reordered {
            reordered.insert(origin.title.clone());
        }
        let total = rules.entry((origin.title, origin.name.place())).or_default();
        total.time += cost.time;
        total.rows += cost.rows;
        total.rows_read += cost.rows_read;
    }
    let mut others = Vec::new();
    for definition in &query.definitions {
        let name = &query.definition(definition.name.text()).name;
        let is_listed = rules.contains_key(&(name.text().to_owned(), name.place()));
        if !is_listed && !others.contains(&name.text()) {
            others.push(name.text());
        }
    }

    let mut rules = Vec::from_iter(rules);
    rules.sort_by_key(|(_, cost)| Reverse(cost.time));
    let mut lines = vec![TITLES.map(str::to_owned)];
    for ((title, place), Cost { time, rows_read, rows, .. }) in rules {
        let milliseconds = format!("{:.1}", time.as_secs_f64() * 1000.0);
        lines.push([title, place, rows.to_string(), rows_read.to_string(), milliseconds]);
    }
    let mut text = aligned(&lines);
    if !others.is_empty() {
        let names = others.join(", ");
        text += format!("counted with the rules that use them, if any do: {names}\n").as_str();
    }
    if !reordered.is_empty() {
        let names = Vec::from_iter(reordered).join(", ");
        text +=
            format!("ordered anew for the sizes of the rules that they read: {names}\n").as_str();
    }
    text
}

fn aligned(lines: &[[String; 5]]) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let mut text = String::new();
    for line in lines {
        let cells = line.iter().enumerate().map(|(column, cell)| {
            let width = width(column).unwrap_or_default();
            if column < TEXT_COLUMNS { format!("{cell:width$}") } else { format!("{cell:>width$}") }
        });
        text += Vec::from_iter(cells).join("  ").as_str();
        text.push('\n');
    }
    text
}
