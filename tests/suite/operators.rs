//! Each shape for which the planner has an operator gives what a naive evaluator does, on random
//! programs with overrides and constructors.

use std::collections::{BTreeMap, BTreeSet};

use codalog::{Analysis, Project, Query, Root};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Fixture, has, text};

type Pairs = BTreeSet<(i64, i64)>;
type Comparison = fn(&str, &str) -> bool;

/// Ways to define `step`: by joins, with tests, as no chain of atoms, and by an aggregate.
const STEPS: [&str; 6] = [
    "step[a, b] := calls[a, b]",
    "step[a, b] := *call{caller: b, callee: a}",
    "step[a, b] := calls[a, b], *symbol{id: b, name, line}, !ends_with(name, '3'), line > 4",
    "step[a, b] := *call{caller: a, callee: c}, *call{caller: b, callee: c} or *symbol{id: b, parent: c}",
    "step[a, b] := calls[a, b], a != b",
    "lines[a, b, count(line)] := *call{caller: a, callee: b, line}\nstep[a, b] := lines[a, b, _]",
];

/// Ways to define `path`, the closure of `step`.
const CLOSURES: [&str; 4] = [
    "path[a, b] := step+[a, b]",
    "path[a, b] := step[a, b]\npath[a, c] := path[a, b], step[b, c]",
    "path[a, b] := step[a, b]\npath[a, c] := step[a, b], path[b, c]",
    "path[a, b] := step[a, b]\npath[a, c] := path[b, c], path[a, b]",
];

fn random_program(rng: &mut Rng, functions: usize) -> String {
    let body = |rng: &mut Rng, indent: &str| {
        let mut text = format!("{indent}pass\n");
        for _ in 0..rng.usize(..3) {
            let call = match rng.usize(..6) {
                0 => format!("C{}()", rng.usize(..4)),
                1 => format!("C{}().run()", rng.usize(..4)),
                2 => "base.run()".to_owned(),
                _ => format!("f{}(base)", rng.usize(..functions)),
            };
            text += format!("{indent}{call}\n").as_str();
        }
        text
    };
    let mut text = String::new();
    for class in 0..4 {
        let base = if class == 0 { String::new() } else { format!("(C{})", rng.usize(..class)) };
        text += format!("class C{class}{base}:\n").as_str();
        for method in ["__init__", "run"] {
            text +=
                format!("    def {method}(self, base: 'C0'):\n{}", body(rng, "        ")).as_str();
        }
    }
    for function in 0..functions {
        text += format!("def f{function}(base: C0):\n{}", body(rng, "    ")).as_str();
    }
    text
}

struct Program {
    fixture: Fixture,
    analysis: Analysis,
    names: BTreeMap<i64, String>,
    /// The rules that each query starts with.
    rules: String,
}

impl Program {
    fn new(source: &str) -> Self {
        let fixture = Fixture::new("");
        fixture.write("a.py", source);
        let root = Root::at(&fixture.root()).unwrap();
        let analysis = Project::with_cache(root, &fixture.cache()).now().unwrap();
        let mut program = Self { fixture, analysis, names: BTreeMap::new(), rules: String::new() };
        let rows = program.ask("?[id, qualified] := *symbol{id, qualified}");
        let named = |row: &Value| (row[0].as_i64().unwrap(), row[1].as_str().unwrap().to_owned());
        program.names = rows.iter().map(named).collect();
        program
    }

    fn ask(&self, text: &str) -> Vec<Value> {
        let text = format!("{}\n{text}", self.rules);
        let report = Query::parse("query", &text).and_then(|query| self.analysis.ask(&query, &[]));
        let rows = report.unwrap_or_else(|error| panic!("{text}\n{error}")).table.rows;
        rows.into_iter().map(Value::from).collect()
    }

    fn plan(&self, text: &str) -> String {
        self.fixture.stdout(&["query", &format!("{}\n{text}", self.rules), "--explain"])
    }

    fn pairs(&self, text: &str) -> Pairs {
        self.ask(text)
            .iter()
            .map(|row| (row[0].as_i64().unwrap(), row[1].as_i64().unwrap()))
            .collect()
    }

    /// `expected` is in the order of the answer.
    fn check(&self, text: &str, expected: impl IntoIterator<Item = Value>) {
        assert_eq!(self.ask(text), Vec::from_iter(expected), "{}\n{text}", self.rules);
    }

    /// The rows of `STEPS[number]`, from plain scans.
    fn step(&self, number: usize) -> Pairs {
        let call = self.pairs("?[a, b] := *call{caller: a, callee: b}");
        let dynamic = self.pairs("?[a, b] := *call{caller: a, callee: b, dispatch: 'dynamic'}");
        let overrides = self.pairs("?[a, b] := *dispatches{base: a, method: b}");
        let constructors = self.pairs("?[a, b] := *constructs{class: a, constructor: b}");
        let children = self.pairs("?[a, b] := *symbol{id: b, parent: a}, a != null");
        let lines = BTreeMap::from_iter(self.pairs("?[id, line] := *symbol{id, line}"));
        let mut calls = &(&call | &join(&dynamic, &overrides)) | &join(&call, &constructors);
        match number {
            1 => return reversed(&call),
            2 => calls.retain(|(_, b)| !self.names[b].ends_with('3') && lines[b] > 4),
            3 => return join(&call, &(&reversed(&call) | &children)),
            4 => calls.retain(|(a, b)| a != b),
            5 => return call,
            _ => {}
        }
        calls
    }

    fn is_function(&self, id: &i64) -> bool {
        self.names[id].starts_with('f')
    }
}

fn reversed(pairs: &Pairs) -> Pairs {
    pairs.iter().map(|&(a, b)| (b, a)).collect()
}

fn join(left: &Pairs, right: &Pairs) -> Pairs {
    let ends = |via: i64| right.range((via, i64::MIN)..=(via, i64::MAX));
    left.iter().flat_map(|&(a, via)| ends(via).map(move |&(_, b)| (a, b))).collect()
}

fn closure(step: &Pairs) -> Pairs {
    let mut all = step.clone();
    loop {
        let grown = &all | &join(&all, step);
        if grown == all {
            return all;
        }
        all = grown;
    }
}

fn rows<'a>(pairs: impl IntoIterator<Item = &'a (i64, i64)>) -> Vec<Value> {
    pairs.into_iter().map(|(a, b)| json!([a, b])).collect()
}

fn column(values: impl Iterator<Item = i64>) -> Vec<Value> {
    BTreeSet::from_iter(values).into_iter().map(|value| json!([value])).collect()
}

fn totals(weighted: impl Iterator<Item = (i64, usize)>) -> Vec<Value> {
    let mut totals = BTreeMap::new();
    for (key, weight) in weighted.filter(|&(_, weight)| weight > 0) {
        *totals.entry(key).or_insert(0) += weight;
    }
    totals.into_iter().map(|(key, total)| json!([key, total])).collect()
}

/// Calls `check` for each way to define `step`, on a few programs.
fn for_each_step(mut check: impl FnMut(&mut Program, &Pairs, &mut Rng)) {
    for seed in 0..3 {
        let mut rng = Rng::with_seed(seed);
        let mut program = Program::new(&random_program(&mut rng, 24));
        for (number, rules) in STEPS.iter().enumerate() {
            program.rules.clear();
            let step = program.step(number);
            assert!(step.len() > 10);
            program.rules = (*rules).to_owned();
            check(&mut program, &step, &mut rng);
        }
    }
}

/// Each way to bind the two columns of the rule `name`.
fn check_bindings(program: &Program, name: &str, pairs: &Pairs, rng: &mut Rng) {
    let all = || pairs.iter().copied();
    let (start, end) = rng.choice(Vec::from_iter(all())).unwrap();
    let check = |text: &str, expected| program.check(&text.replace("RULE", name), expected);
    check("?[a, b] := RULE[a, b]", rows(pairs));
    check("?[a] := RULE[a, _]", column(all().map(|it| it.0)));
    check("?[b] := RULE[_, b]", column(all().map(|it| it.1)));
    check("?[a] := RULE[a, a]", column(all().filter(|(a, b)| a == b).map(|it| it.0)));
    check(
        &format!("?[b] := RULE[{start}, b]"),
        column(all().filter(|it| it.0 == start).map(|it| it.1)),
    );
    check(
        &format!("?[a] := RULE[a, {end}]"),
        column(all().filter(|it| it.1 == end).map(|it| it.0)),
    );
    check("?[a, b] := RULE[a, b], RULE[b, a]", rows(&(pairs & &reversed(pairs))));
    check("?[a, b] := RULE[a, b], not RULE[b, a]", rows(&(pairs - &reversed(pairs))));

    let two_steps = join(pairs, pairs);
    check("?[a, b] := RULE[a, m], RULE[m, b], not RULE[a, b]", rows(&(&two_steps - pairs)));
    let ids = || program.names.keys().copied();
    let others = ids().flat_map(|a| ids().map(move |b| (a, b))).filter(|it| !pairs.contains(it));
    let text = "?[a, b] := *symbol{id: a}, *symbol{id: b}, not RULE[a, b]";
    check(text, rows(&Pairs::from_iter(others)));

    let uncalled = program.names.keys().copied().filter(|&id| all().all(|it| it.1 != id));
    check("?[id] := *symbol{id}, not RULE[_, id]", column(uncalled));
    let of_functions = || all().filter(|(a, _)| program.is_function(a));
    let from_functions = "*symbol{id: a, kind: 'function'}, RULE[a, b]";
    check(&format!("?[b] := {from_functions}"), column(of_functions().map(|it| it.1)));
    check(&format!("?[a, b] := {from_functions}"), rows(&Pairs::from_iter(of_functions())));
    let ends = Vec::from_iter(all().filter(|it| it.0 == start).map(|it| it.1));
    check(&format!("?[collect(b)] := a = {start}, RULE[a, b]"), vec![json!([ends])]);
}

#[test]
fn steps_and_closures_are_the_same_whichever_ends_are_known() {
    for_each_step(|program, step, rng| {
        check_bindings(program, "step", step, rng);
        let rules = program.rules.clone();
        for definition in CLOSURES {
            program.rules = format!("{rules}\n{definition}");
            check_bindings(program, "path", &closure(step), rng);
        }
    });
}

#[test]
fn the_ends_of_a_closure_are_counted_as_its_pairs_would_be() {
    for_each_step(|program, step, _| {
        let pairs = closure(step);
        let all = || pairs.iter().copied();
        let sites = program.ask("?[caller, count(line)] := *call{caller, line}");
        let calls_in = |id: i64| {
            let row = sites.iter().find(|row| row[0] == id);
            row.map_or(0, |row| row[1].as_u64().unwrap() as usize)
        };
        let is_function = |id| usize::from(program.is_function(&id));
        let check = |text: &str, weighted: &dyn Fn(i64, i64) -> (i64, usize)| {
            program.check(text, totals(all().map(|(a, b)| weighted(a, b))));
        };
        check("?[a, count(b)] := step+[a, b]", &|a, _| (a, 1));
        check("?[b, count_unique(a)] := step+[a, b]", &|_, b| (b, 1));
        check("?[b, count(a)] := step+[a, b], *call{caller: a}", &|a, b| (b, calls_in(a)));
        check("?[b, count(a)] := step+[a, b], *call{caller: b}", &|_, b| (b, calls_in(b)));
        check("?[b, count_unique(a)] := step+[a, b], *call{caller: a}", &|a, b| {
            (b, calls_in(a).min(1))
        });
        check("?[a, count(b)] := step+[a, b], *symbol{id: b, kind: 'function'}", &|a, b| {
            (a, is_function(b))
        });
        check("?[a, count(b)] := step+[a, b], a != b", &|a, b| (a, usize::from(a != b)));
        program.check("?[count(b)] := step+[a, b]", [json!([pairs.len()])]);
        let ends = BTreeSet::from_iter(all().map(|it| it.1));
        program.check("?[count_unique(b)] := step+[a, b]", [json!([ends.len()])]);
    });
}

/// More ends than one pass over the components follows, and a start for which a search is quicker.
#[test]
fn the_ends_of_a_long_chain_are_counted() {
    let chain = (0..1200).map(|n| format!("def f{n}(): f{}()\n", n + 1));
    let program = Program::new(&format!("{}def f1200(): f1190()\n", String::from_iter(chain)));
    let expected = |n: i64| 1200 - n.min(1189);
    let counted = "n[a, count(b)] := calls+[a, b]\n?[line, n] := n[id, n], *symbol{id, line}";
    program.check(counted, (0..=1200).map(|n| json!([n + 1, expected(n)])));
    program.check(&format!("{counted}, *symbol{{id, name: 'f7'}}"), [json!([8, expected(7)])]);
}

/// The least distance of each node, by going through all the edges until none is shorter.
fn distances(step: &Pairs, seeds: &[(i64, i64)], limit: i64) -> BTreeMap<i64, i64> {
    let mut found = BTreeMap::new();
    let mut offers = seeds.to_vec();
    loop {
        let before = found.clone();
        for (node, distance) in offers {
            found
                .entry(node)
                .and_modify(|it: &mut i64| *it = distance.min(*it))
                .or_insert(distance);
        }
        if found == before {
            return found;
        }
        let offer = |(a, b): &(i64, i64)| Some((*b, found.get(a).filter(|&&it| it < limit)? + 1));
        offers = step.iter().filter_map(offer).collect();
    }
}

#[test]
fn a_walk_gives_the_least_distances() {
    let bounds = [
        ("", i64::MAX),
        (", before < 2", 2),
        (", before <= 2", 3),
        (", hops < 3", 2),
        (", 2.5 >= hops", 2),
        (", before < 5, hops <= 1", 1),
    ];
    for_each_step(|program, step, rng| {
        let ids = Vec::from_iter(program.names.keys().copied());
        for (bound, limit) in bounds {
            let seeds = [0, rng.i64(0..4)].map(|distance| (ids[rng.usize(..ids.len())], distance));
            let seeded = seeds
                .map(|(id, hops)| format!("near[id, min(hops)] := id = {id}, hops = {hops}\n"));
            let text = format!(
                "{}near[id, min(hops)] := near[other, before], step[other, id], hops = before + 1{bound}
                ?[id, hops] := near[id, hops]",
                seeded.concat()
            );
            program
                .check(&text, distances(step, &seeds, limit).iter().map(|it| json!([it.0, it.1])));

            let text = format!(
                "near[seed, id, min(hops)] := *symbol{{id}}, seed = id, hops = 0
                near[seed, id, min(hops)] :=
                    near[seed, other, before], step[id, other] or step[other, id], hops = 1 + before{bound}
                ?[seed, id, hops] := near[seed, id, hops]"
            );
            let both_ways = step | &reversed(step);
            let around = |&seed: &i64| {
                let found = distances(&both_ways, &[(seed, 0)], limit);
                found.into_iter().map(move |(id, hops)| json!([seed, id, hops]))
            };
            program.check(&text, ids.iter().flat_map(around));
        }
    });
}

#[test]
fn the_first_rows_are_those_of_the_whole_answer() {
    let mut batched = 0;
    for_each_step(|program, step, rng| {
        batched += usize::from(program.plan("?[a, b] := step+[a, b] :limit 5").contains("batches"));
        let pairs = closure(step);
        let name = |id: &i64| program.names[id].as_str();
        let named = BTreeSet::from_iter(pairs.iter().map(|(a, b)| (name(a), name(b))));
        for limit in [1, 5, pairs.len() * 2 / 3, pairs.len() + 1] {
            let offset = rng.usize(..4);
            let window = format!(":limit {limit} :offset {offset}");
            let first = pairs.iter().skip(offset).take(limit);
            program.check(&format!("?[a, b] := step+[a, b] {window}"), rows(first));

            let by_end = reversed(&pairs).into_iter().rev().skip(offset).take(limit);
            let text = format!("?[a, b] := step+[a, b] :order -b, -a {window}");
            program.check(&text, by_end.map(|(b, a)| json!([a, b])));

            let body = "step+[a, b], *symbol{id: a, qualified: x}, *symbol{id: b, qualified: y}";
            let first = named.iter().skip(offset).take(limit).map(|(x, y)| json!([x, y]));
            program.check(&format!("?[x, y] := {body} {window}"), first);
        }
    });
    assert!(batched >= STEPS.len(), "only {batched} ran in batches");
}

/// By all the rules of a profile.
fn rows_read(profile: &str) -> u32 {
    profile.lines().filter_map(|line| line.split_whitespace().nth(3)?.parse::<u32>().ok()).sum()
}

fn chain(length: usize) -> Program {
    let calls = (0..length).map(|n| format!("def f{n}(): f{}()\n", n + 1));
    Program::new(&format!("{}def f{length}(): pass\n", String::from_iter(calls)))
}

#[test]
fn the_first_rows_of_a_closure_take_few_of_its_pairs() {
    let program = chain(400);
    let query = "?[a, b] := calls+[a, b] :limit 2";
    has(&program.plan(query), &["found in batches", "each end for a known start"]);
    let profile = text(&program.fixture.output(&["query", query, "--profile"]).stderr);
    assert!((1..400 * 400 / 10).contains(&rows_read(&profile)), "{profile}");
}

#[test]
fn a_lazy_rule_is_looked_up_however_many_values_are_expected() {
    let program = chain(400);
    let shown = "?[id, text] := *symbol{id, name, file}, text = concat(file, ':', name)";
    // The planner cannot see that `few` has one row.
    let query = "few[id] := *symbol{id, qualified}, qualified == 'f' ++ '7'
        few[id] := few[other], *symbol{id: other, parent: id}, id == other
        :once few
        ?[text] := few[id], shown[id, text]";
    let work = |option: &str| {
        program.fixture.write(".codalog/queries/shown.dl", format!("{shown} {option}"));
        let output = program.fixture.output(&["query", query, "--profile"]);
        has(&text(&output.stdout), &[":f7\n"]);
        rows_read(&text(&output.stderr))
    };
    assert!(work(":lazy") * 10 < work(""));
}

#[test]
fn a_recursion_joins_on_what_it_knows_before_it_reads_a_small_relation() {
    let program = chain(200);
    for number in 0..8 {
        program.fixture.write(&format!("other{number}.py"), "");
    }
    let query = "from[id] := *symbol{id, name: 'f0'}
        from[id] := from[caller], *file{path: file}, *call{caller, callee: id, file, line}, line > 0
        ?[count(id)] := from[id]";
    let output = program.fixture.output(&["query", query, "--profile"]);
    has(&text(&output.stdout), &["201"]);
    let profile = text(&output.stderr);
    assert!(rows_read(&profile) < 200 * 8, "{profile}");
}

#[test]
fn a_limit_makes_no_query_fail() {
    let program = chain(200);
    let next = "s[a, b] := b = a + 1, b < 400\n?[a, b] := *symbol{line: l}, a = l + 1, s+[a, b]";
    program.check(&format!("{next} :limit 2"), [json!([2, 3]), json!([2, 4])]);

    // The module's name is among the keys, and is no number.
    let numbered = "?[name, b] := *symbol{id, name, kind: 'function'}, calls+[id, b],
        to_int(slice_string(name, 1, length(name))) > 5";
    program.check(&format!("{numbered} :limit 2"), program.ask(numbered).into_iter().take(2));
}

/// Were each pair to cost a search of the chain, this would take minutes.
#[test]
fn known_pairs_of_a_long_chain_are_tested() {
    let program = chain(60_000);
    program.check("?[a, b] := calls[a, m], calls[m, b], not calls+[a, b]", []);
}

#[test]
fn a_rule_that_turns_out_large_is_joined_in_a_new_order() {
    let program = chain(200);
    // The planner takes each list for ten items.
    let query = "many[n] := n in int_range(5000)
        few[n] := n in int_range(3) or n in int_range(3, 5) or n in int_range(5, 7)
        ?[count(n)] := many[n], few[n] :once many, few";
    let output = program.fixture.output(&["query", query, "--profile"]);
    assert_eq!(text(&output.stdout), "count(n)\n7\n");
    has(&text(&output.stderr), &["ordered anew for the sizes of the rules that they read: ?"]);
}

/// The members of one large cycle must not be paired with each other.
#[test]
fn no_new_order_joins_on_a_column_with_one_value() {
    let project = Fixture::new("");
    let mut stars = String::new();
    for module in 0..200 {
        project.write(&format!("p/m{module}.py"), "from p import *\n");
        stars += format!("from .m{module} import *\n").as_str();
    }
    project.write("p/__init__.py", stars);
    let profile = text(&project.output(&["import-cycles", "--profile"]).stderr);
    assert!((1..200 * 50).contains(&rows_read(&profile)), "{profile}");
}

#[test]
fn an_equality_of_computed_values_joins_as_it_would_filter() {
    let mut rng = Rng::with_seed(0);
    let word = |_| {
        String::from_iter((0..rng.usize(1..4)).map(|_| rng.choice(['a', 'A', 'b', '_']).unwrap()))
    };
    let names = Vec::from_iter((0..120).map(word));
    let program =
        Program::new(&String::from_iter(names.iter().map(|it| format!("def {it}(): pass\n"))));
    let conditions: [(&str, Comparison); 4] = [
        ("lowercase(x) == lowercase(y)", |x, y| x.eq_ignore_ascii_case(y)),
        ("x != y, lowercase(x) == lowercase(y)", |x, y| x != y && x.eq_ignore_ascii_case(y)),
        ("y == concat('_', x)", |x, y| y == format!("_{x}")),
        ("length(x) / 2 == length(y) - 0.5, x < y", |x, y| x.len() + 1 == 2 * y.len() && x < y),
    ];
    let sources = [
        "*symbol{name: x, kind: 'function'}, *symbol{name: y, kind: 'function'}",
        "*symbol{name: y, kind, file}, *symbol{name: x, kind, file}, kind != 'module'",
    ];
    for (condition, holds) in conditions {
        let mut counts = BTreeMap::<(&str, &str), usize>::new();
        for (x, y) in names.iter().flat_map(|x| names.iter().map(move |y| (x, y))) {
            if holds(x, y) {
                *counts.entry((x, y)).or_default() += 1;
            }
        }
        assert!(!counts.is_empty());
        for source in sources {
            let text = format!("?[x, y] := {source}, {condition}");
            program.check(&text, counts.keys().map(|(x, y)| json!([x, y])));
            let text = format!("?[x, y, count(x)] := {source}, {condition}");
            program.check(&text, counts.iter().map(|((x, y), count)| json!([x, y, count])));
        }
        let lone = names.iter().filter(|x| !names.iter().any(|y| holds(x, y)));
        let text = format!(
            "?[x] := *symbol{{name: x, kind: 'function'}}, not (*symbol{{name: y, kind: 'function'}}, {condition})"
        );
        program.check(&text, BTreeSet::from_iter(lone).iter().map(|x| json!([x])));
    }
}

#[test]
fn a_keyed_join_fails_only_where_its_clause_does() {
    let imports = "import os, OS, re\ndef own(): pass\n";
    let program = Program::new(&[imports, &"own(); os.f(); OS.f(); re.g()\n".repeat(10)].concat());
    let source = "?[count(x)] := *call_site{external: x}, *call_site{external: y}";
    let equality = "lowercase(x) == lowercase(y)";
    for guard in [
        "x != null, y != null,",
        "x != null && y != null,",
        "x != null && y != null &&",
        "!(x == null || y == null),",
    ] {
        let query = format!("{source}, {guard} {equality}");
        program.check(&query, [json!([20 * 20 + 10 * 10])]);
    }
    let joined = program.plan(&format!("{source}, x != null && y != null && {equality}"));
    has(&joined, &["external: not null", "{c0=, c1}"]);
    let error = program.fixture.error(&["query", &format!("{source}, {equality}")]);
    has(&error, &["'lowercase' requires strings"]);
}

/// `coalesce` hides a condition from the planner, and so leaves it to the engine.
#[test]
fn a_view_tests_a_value_as_the_engine_does() {
    let source = "def größe():\n    'a\\\\b.c'\ndef a_b(): '''\"q\" it's'''\nclass Ab:\n    def b(self): a_b()\ndef _c(): pass\n";
    let program = Program::new(source);
    let conditions = [
        "name == 'a_b'",
        "'b' != name",
        "parent != null",
        "is_null(parent)",
        "line == 3.0",
        "line < 3",
        "3 < line",
        "line >= 2.5",
        "!(line <= 3)",
        "exported == true",
        "is_in(name, ['b', 1, null, 'Ab'])",
        "!is_in(line, [1.0, 4])",
        r"starts_with(name, 'gr\u00f6')",
        "!ends_with(name, 'b')",
        r#"str_includes(doc, "\"q\"")"#,
        r"str_includes(doc, 'it\'s')",
        r#"str_includes(doc, "a\\")"#,
        r#"regex_matches(doc, "b\\.c")"#,
        r#"regex_matches(name, _"^\w_"_)"#,
    ];
    for condition in conditions {
        let source = "?[id] := *symbol{id, name, parent, line, exported, doc}";
        let passing = program.ask(&format!("{source}, coalesce({condition})"));
        assert!((1..program.names.len()).contains(&passing.len()), "{condition}");
        program.check(&format!("{source}, {condition}"), passing.clone());
        let failing = program.ask(source).into_iter().filter(|row| !passing.contains(row));
        program.check(&format!("{source}, not {condition}"), failing);
    }
}

#[test]
fn each_shape_gets_its_operator() {
    let project = Fixture::new("");
    project.write("a.py", random_program(&mut Rng::with_seed(0), 200));
    let by_hand = "r[a, b] := calls[a, b]; r[a, c] := r[a, b], calls[b, c]; ?[a] := r[a, a]";
    let cases = [
        ("?[a] := calls+[a, a]", "each start that is its own end"),
        (by_hand, "each start that is its own end"),
        ("?[a, b] := calls[a, b], not calls+[b, a]", "a known pair, by one or more steps"),
        ("?[b] := *symbol{id: a, name: 'f1'}, calls+[a, b]", "is a walk from"),
        ("?[depth] := blast_radius(symbol: 'f1')[_, depth, _, _, _, _, _, _]", "as far as 3"),
        ("?[b, count(a)] := calls+[a, b]", "counts the ends"),
        (
            "?[a, b] := *symbol{name: a}, *symbol{name: b}, lowercase(a) == lowercase(b)",
            "{c0=, c1}",
        ),
        ("?[id] := *symbol{id, name}, starts_with(name, 'f')", "name: starting with \"f\""),
        ("?[id] := *symbol{id}, not *call{callee: id}", "with id not in (call{callee=})"),
    ];
    for (query, expected) in cases {
        let plan = project.stdout(&["query", query, "--explain"]);
        assert!(plan.contains(expected), "{query}\n{plan}");
    }
}

#[test]
fn the_queries_of_the_benchmark_run() {
    let program = Program::new(&random_program(&mut Rng::with_seed(0), 24));
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bench/queries");
    let texts = folder.read_dir().unwrap().map(|it| std::fs::read_to_string(it.unwrap().path()));
    let answered = texts.filter(|text| !program.ask(text.as_ref().unwrap()).is_empty()).count();
    assert!(answered >= 15, "only {answered} have rows");
}
