//! The order in which a class and its ancestors are searched for a member, by the language's rules.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::lang::{Family, Language};
use crate::store::Snapshot;

/// Ancestors beyond this many are not searched, as in `resolve`.
const MAX_ANCESTORS: usize = 256;

/// The ids of `class` and its ancestors. The first that has a member of some name supplies it.
pub fn search_order(snapshot: &Snapshot, class: i64, file: &str) -> Result<Vec<i64>> {
    let mut hierarchy = Hierarchy::above(snapshot, class)?;
    let mut language = None;
    snapshot.scan("file", &[("path", file.into())], ["language"], |[name]| {
        language = Language::named(name.text());
    })?;
    let Some(language) = language else { return Ok(hierarchy.by_depth) };
    // A mixin or a trait outranks the superclass, which is written first.
    if matches!(language.family, Family::Ruby | Family::Php) {
        for bases in hierarchy.bases.values_mut() {
            bases.reverse();
        }
    }
    let mut order = match language.family {
        Family::Go => hierarchy.by_depth.clone(),
        _ => hierarchy.linearization(class, &mut FxHashMap::default()),
    };
    // Go's `extends` also has the interfaces that a type only satisfies.
    if language.family == Family::Go || language.rules()?.classes_first {
        order[1..].sort_by_key(|ancestor| hierarchy.interfaces.contains(ancestor));
    }
    Ok(order)
}

struct Hierarchy {
    /// The class and its ancestors, the nearest first.
    by_depth: Vec<i64>,
    /// The direct bases of each, as they are written.
    bases: FxHashMap<i64, Vec<i64>>,
    interfaces: FxHashSet<i64>,
}

impl Hierarchy {
    fn above(snapshot: &Snapshot, class: i64) -> Result<Self> {
        let mut by_depth = vec![class];
        let mut bases = FxHashMap::default();
        let mut interfaces = FxHashSet::default();
        for next in 0..MAX_ANCESTORS {
            let Some(&sub) = by_depth.get(next) else { break };
            let direct = direct_bases(snapshot, sub)?;
            for base in &direct {
                if !by_depth.contains(base) {
                    by_depth.push(*base);
                }
            }
            bases.insert(sub, direct);
            snapshot.scan("symbol", &[("id", sub.into())], ["kind"], |[kind]| {
                if kind.text() == "interface" {
                    interfaces.insert(sub);
                }
            })?;
        }
        Ok(Self { by_depth, bases, interfaces })
    }

    /// C3, as in Python: a class comes before its bases, and those keep their written order.
    fn linearization(&self, class: i64, known: &mut FxHashMap<i64, Vec<i64>>) -> Vec<i64> {
        if let Some(order) = known.get(&class) {
            return order.clone();
        }
        // Code that does not compile may inherit in a circle.
        known.insert(class, Vec::new());
        let bases = self.bases.get(&class).map_or(&[][..], Vec::as_slice);
        let mut lists = Vec::from_iter(bases.iter().map(|&base| self.linearization(base, known)));
        lists.push(bases.to_vec());
        let mut order = vec![class];
        while let Some(next) = next_in_merge(&lists) {
            order.push(next);
            for list in &mut lists {
                list.retain(|&ancestor| ancestor != next);
            }
        }
        known.insert(class, order.clone());
        order
    }
}

/// The first head that no list has further down. Only Python refuses bases that leave none. In the
/// other languages a subtype then still comes before its base, so the written order, which is the
/// last list, gives way.
fn next_in_merge(lists: &[Vec<i64>]) -> Option<i64> {
    let free_head = |lists: &[Vec<i64>]| {
        let is_free =
            |head: &i64| lists.iter().all(|list| !list.iter().skip(1).any(|id| id == head));
        lists.iter().filter_map(|list| list.first().copied()).find(is_free)
    };
    free_head(lists)
        .or_else(|| free_head(&lists[..lists.len() - 1]))
        .or_else(|| lists.iter().find_map(|list| list.first().copied()))
}

fn direct_bases(snapshot: &Snapshot, sub: i64) -> Result<Vec<i64>> {
    let mut bases = Vec::new();
    snapshot.scan(
        "extends",
        &[("sub", sub.into())],
        ["position", "base"],
        |[position, base]| {
            bases.push((position.number(), base.number()));
        },
    )?;
    bases.sort_unstable();
    Ok(bases.into_iter().map(|(_, base)| base).collect())
}
