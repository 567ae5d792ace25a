//! Random queries, over call graphs and over numbers, give what trying every value of every variable gives.

use std::collections::BTreeMap;

use codalog::{Project, Query, Root};
use fastrand::Rng;

use crate::support::Fixture;

const FUNCTIONS: usize = 6;
const VARIABLES: usize = 3;
const RULES: usize = 3;

/// How many times each pair is in a relation.
type Pairs = [[u64; FUNCTIONS]; FUNCTIONS];

#[derive(Clone, Copy)]
enum Source {
    Stored,
    Calls,
    Rule(usize),
}

#[derive(Clone, Copy)]
enum Operand {
    Variable(usize),
    Function(usize),
    Blank,
}

struct Atom {
    source: Source,
    is_closure: bool,
    is_negated: bool,
    operands: [Operand; 2],
}

struct Clause {
    head: [usize; 2],
    atoms: Vec<Atom>,
}

fn random_atom(rng: &mut Rng, rule: usize, bound: Option<&[usize]>) -> Atom {
    let source = match rng.usize(..3 + 2 * rule) {
        0 => Source::Stored,
        1 => Source::Calls,
        2 if bound.is_none() && rule < RULES => Source::Rule(rule),
        2 => Source::Calls,
        _ => Source::Rule(rng.usize(..rule)),
    };
    let operands = [(); 2].map(|()| match (rng.usize(..6), bound) {
        (0, _) => Operand::Function(rng.usize(..FUNCTIONS)),
        (1, _) => Operand::Blank,
        (_, Some(bound)) => Operand::Variable(bound[rng.usize(..bound.len())]),
        (_, None) => Operand::Variable(rng.usize(..VARIABLES)),
    });
    Atom {
        source,
        is_closure: !matches!(source, Source::Stored) && rng.usize(..3) == 0,
        is_negated: bound.is_some(),
        operands,
    }
}

fn variables(atoms: &[Atom]) -> Vec<usize> {
    let is_used = |&number: &usize| {
        let mut operands = atoms.iter().flat_map(|atom| atom.operands);
        operands.any(|operand| matches!(operand, Operand::Variable(used) if used == number))
    };
    (0..VARIABLES).filter(is_used).collect()
}

fn random_clause(rng: &mut Rng, rule: usize) -> Clause {
    loop {
        let mut atoms: Vec<Atom> =
            (0..rng.usize(1..4)).map(|_| random_atom(rng, rule, None)).collect();
        let bound = variables(&atoms);
        if !bound.is_empty() {
            atoms.extend((rng.usize(..3) == 0).then(|| random_atom(rng, rule, Some(&bound))));
            rng.shuffle(&mut atoms);
            return Clause { head: [(); 2].map(|()| bound[rng.usize(..bound.len())]), atoms };
        }
    }
}

fn body(clause: &Clause) -> String {
    let atom = |atom: &Atom| {
        let [a, b] = atom.operands.map(|operand| match operand {
            Operand::Variable(number) => format!("v{number}"),
            Operand::Function(number) => format!("$f{number}"),
            Operand::Blank => "_".to_owned(),
        });
        let (not, plus) =
            (if atom.is_negated { "not " } else { "" }, if atom.is_closure { "+" } else { "" });
        match atom.source {
            Source::Stored => format!("{not}*call{{caller: {a}, callee: {b}}}"),
            Source::Calls => format!("{not}calls{plus}[{a}, {b}]"),
            Source::Rule(number) => format!("{not}r{number}{plus}[{a}, {b}]"),
        }
    };
    clause.atoms.iter().map(atom).collect::<Vec<_>>().join(", ")
}

fn as_set(pairs: Pairs) -> Pairs {
    pairs.map(|row| row.map(|count| count.min(1)))
}

fn closure(mut pairs: Pairs) -> Pairs {
    for via in 0..FUNCTIONS {
        for (a, b) in (0..FUNCTIONS * FUNCTIONS).map(|n| (n / FUNCTIONS, n % FUNCTIONS)) {
            pairs[a][b] |= pairs[a][via] & pairs[via][b];
        }
    }
    pairs
}

/// How many bindings give each pair of the head.
fn bindings(clause: &Clause, stored: Pairs, rules: &[Pairs]) -> Pairs {
    let relation = |atom: &Atom| {
        let pairs = match atom.source {
            Source::Stored => stored,
            Source::Calls => as_set(stored),
            Source::Rule(number) => rules[number],
        };
        if atom.is_closure { closure(pairs) } else { pairs }
    };
    let (relations, used): (Vec<Pairs>, _) =
        (clause.atoms.iter().map(relation).collect(), variables(&clause.atoms));
    let mut found = Pairs::default();
    for choice in 0..FUNCTIONS.pow(used.len() as u32) {
        let value = |variable| {
            choice / FUNCTIONS.pow(used.binary_search(&variable).unwrap() as u32) % FUNCTIONS
        };
        let ways = |(atom, pairs): (&Atom, &Pairs)| {
            let [a, b] = atom.operands.map(|operand| match operand {
                Operand::Variable(number) => value(number)..value(number) + 1,
                Operand::Function(number) => number..number + 1,
                Operand::Blank => 0..FUNCTIONS,
            });
            let count: u64 = pairs[a].iter().flat_map(|row| &row[b.clone()]).sum();
            if atom.is_negated { u64::from(count == 0) } else { count }
        };
        found[value(clause.head[0])][value(clause.head[1])] +=
            clause.atoms.iter().zip(&relations).map(ways).product::<u64>();
    }
    found
}

/// A query, and its answer as a count for each pair of functions.
fn random_query(rng: &mut Rng, stored: Pairs, counts: bool) -> (String, Pairs) {
    let mut text: String =
        (0..FUNCTIONS).map(|n| format!("param f{n}: Symbol = 'f{n}'\n")).collect();
    let mut rules = Vec::new();
    for rule in 0..RULES {
        let clauses: Vec<Clause> = (0..rng.usize(1..4)).map(|_| random_clause(rng, rule)).collect();
        text.extend(
            clauses
                .iter()
                .map(|c| format!("r{rule}[v{}, v{}] := {}\n", c.head[0], c.head[1], body(c))),
        );
        rules.push(Pairs::default());
        loop {
            let before = rules[rule];
            for clause in &clauses {
                let found = as_set(bindings(clause, stored, &rules));
                rules[rule]
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(found.as_flattened())
                    .for_each(|(old, new)| *old |= new);
            }
            if rules[rule] == before {
                break;
            }
        }
    }
    let clause = random_clause(rng, RULES);
    let ([a, b], found) = (clause.head, bindings(&clause, stored, &rules));
    text += format!(
        "?[a, b, {}] := {}, a = v{a}, b = v{b}, one = 1",
        if counts { "count(one)" } else { "one" },
        body(&clause)
    )
    .as_str();
    if rng.bool() {
        text += " :lazy";
    }
    (text, if counts { found } else { as_set(found) })
}

#[test]
fn planning_changes_no_answer() {
    let mut answered = 0;
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let stored: Pairs =
            [(); FUNCTIONS].map(|()| [(); FUNCTIONS].map(|()| rng.u64(..9).saturating_sub(6)));
        let fixture = Fixture::new("");
        let calls = |row: &[u64]| {
            (0..)
                .zip(row)
                .map(|(n, &times)| format!("    f{n}()\n").repeat(times as usize))
                .collect::<String>()
        };
        fixture.write(
            "a.py",
            (0..)
                .zip(&stored)
                .map(|(n, row)| format!("def f{n}():\n{}    pass\n", calls(row)))
                .collect::<String>(),
        );
        let moment = Project::with_cache(Root::at(&fixture.root()).unwrap(), &fixture.cache())
            .now()
            .unwrap();
        let ask = |text: &str| {
            let report = Query::parse("query", text).and_then(|query| moment.ask(&query, &[]));
            report.unwrap_or_else(|error| panic!("{text}\n{error}")).table.rows
        };
        let functions = ask("?[name, id] := *symbol{id, name, kind: 'function'}");
        let numbers: BTreeMap<_, _> =
            functions.iter().map(|row| row[1].as_i64()).zip(0..).collect();
        for _ in 0..150 {
            let counts = rng.bool();
            let (text, expected) = random_query(&mut rng, stored, counts);
            let mut found = Pairs::default();
            for row in ask(&text) {
                let [a, b]: [usize; 2] = [0, 1].map(|column| numbers[&row[column].as_i64()]);
                found[a][b] = row[2].as_u64().unwrap();
            }
            assert_eq!(found, expected, "seed {seed}\n{text}");
            answered += usize::from(found != Pairs::default());
        }
    }
    assert!(answered > 150, "only {answered} queries had rows");
}

/// The numbers of these queries are 0, 0.5, 1 and so on. They are counted in halves.
const HALVES: u32 = 8;

/// One of the ways to write a number, as an integer or as a float.
fn random_spelling(rng: &mut Rng, halves: u32) -> String {
    let value = f64::from(halves) / 2.0;
    match rng.usize(..5) {
        0 => format!("{value}"),
        1 => format!("{value:.1}"),
        2 => format!("{halves} / 2"),
        3 => format!("floor({halves}.5) * 0.5"),
        _ => format!("{} - 0.25", value + 0.25),
    }
}

/// Some atoms about `x`, the rules that they need, and the values for which they hold.
fn random_number_test(rng: &mut Rng, rule: &str, may_negate: bool) -> (String, String, Vec<u32>) {
    let members = Vec::from_iter((0..HALVES).filter(|_| rng.u8(..4) > 0));
    let spelled = Vec::from_iter(members.iter().map(|&halves| random_spelling(rng, halves)));
    let list = format!("[{}]", spelled.join(", "));
    let rows =
        format!("[{}]", Vec::from_iter(spelled.iter().map(|it| format!("[{it}]"))).join(", "));
    let (atom, rules) = match rng.usize(..if may_negate { 6 } else { 5 }) {
        0 => (format!("x in {list}"), String::new()),
        1 => (format!("{rule}[x]"), format!("{rule}[n] <- {rows}")),
        2 => (format!("{rule}[x]"), format!("{rule}[n] := m in {list}, n = m * 4 / 4")),
        3 => (format!("{rule}[_, x]"), format!("{rule}[key, sum(n)] := n in {list}, key = n")),
        4 => {
            let atom = format!("{rule}[x]");
            (
                atom,
                format!("{rule}[n] := n in {list}, *symbol{{line: 2 * n + 1, kind: 'function'}}"),
            )
        }
        _ => (format!("is_in(x / 1, {list})"), String::new()),
    };
    if may_negate && rng.u8(..3) == 0 {
        let others = (0..HALVES).filter(|halves| !members.contains(halves));
        return (format!("not {atom}"), rules, others.collect());
    }
    (atom, rules, members)
}

#[test]
fn numbers_join_by_value_in_any_order() {
    let fixture = Fixture::new("");
    fixture.write("a.py", String::from_iter((0..HALVES).map(|n| format!("def f{n}(): pass\n"))));
    let root = Root::at(&fixture.root()).unwrap();
    let moment = Project::with_cache(root, &fixture.cache()).now().unwrap();
    let mut rng = Rng::with_seed(0);
    let mut answered = 0;
    for _ in 0..300 {
        let mut text = String::new();
        let mut atoms = Vec::new();
        let mut expected = Vec::from_iter(0..HALVES);
        for number in 0..3 {
            let (atom, rules, holds) =
                random_number_test(&mut rng, &format!("r{number}"), number > 0);
            atoms.push(atom);
            text += format!("{rules}\n").as_str();
            expected.retain(|halves| holds.contains(halves));
        }
        rng.shuffle(&mut atoms);
        text += format!("?[x] := {}", atoms.join(", ")).as_str();
        let report = Query::parse("query", &text).and_then(|query| moment.ask(&query, &[]));
        let rows = report.unwrap_or_else(|error| panic!("{text}\n{error}")).table.rows;
        let found = Vec::from_iter(rows.iter().map(|row| (row[0].as_f64().unwrap() * 2.0) as u32));
        assert_eq!(found, expected, "{text}");
        answered += usize::from(!found.is_empty());
    }
    assert!(answered > 150, "only {answered} queries had rows");
}
