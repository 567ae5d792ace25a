//! The query language: what it answers, and what it says about a wrong query.

use codalog::{Project, Query, Root, Worker};

use crate::support::{Fixture, SHOP, has, program, text};

#[test]
fn the_forms_of_the_language() {
    let shop = Fixture::new(SHOP);
    let cases: [(&str, &[&str]); 14] = [
        (r#"?[file, count(id)] := *symbol{id, file, kind: "class"}"#, &["shop/mail.py 2"]),
        // An aggregate counts rows, also those that agree on the columns that are named.
        ("?[count(name)] := *symbol{name}, name == 'connect'", &["2"]),
        ("?[count(name)] := *symbol{name}, name == 'absent'", &["0"]),
        ("?[n] := *symbol{name: n, line}, line == 18 or line == 13", &["Loud", "send"]),
        (
            "?[n] := *symbol{id, name: n, file: 'shop/views.py', kind: 'function'}, not calls[_, id]",
            &["retry"],
        ),
        (
            "?[p] := *file{path: p}, not (*symbol{file: p, name}, starts_with(name, 'c'))",
            &["tests/test_views.py"],
        ),
        ("?[x] := x = 1, not *skipped{}", &["1"]),
        ("?[n] := *symbol{name: n, line: l, end_line: l, kind: 'field'}", &["sent"]),
        (
            "param f: Symbol = 'save'\n?[n] := calls+[a, $f], *symbol{id: a, name: n}",
            &["checkout", "test_checkout"],
        ),
        ("?[who] := callers(symbol: 'send')[_, _, _, who, _, _]", &["checkout"]),
        (
            "?[n, l] := *symbol{name: n, line: l, kind: 'method'} :order -l :limit 1",
            &["deliver 14"],
        ),
        ("e[a, b] <- [[1, 2], [2, 3]]\n?[b] := e+[1, b] /* a /* nested */ comment */", &["2", "3"]),
        (
            "odd[n] := even[m], m < 4, n = m + 1; even[n] := n = 0; even[n] := odd[m], n = m + 1; ?[n] := odd[n]",
            &["1", "3"],
        ),
        ("g[n, k] <~ SCC(*call{caller, callee})\n?[count_unique(k)] := g[_, k]", &["8"]),
    ];
    for (query, expected) in cases {
        assert_eq!(shop.ask(query), expected, "{query}");
    }
}

#[test]
fn a_parameter_is_a_value_and_never_query_text() {
    let value = r#""], *symbol{name} # $x \"#;
    let rows = Fixture::new(SHOP).rows(&[
        "query",
        "param x: String\n?[x] := x = $x",
        &format!("x={value}"),
    ]);
    assert_eq!(rows, [value]);
}

#[test]
fn an_error_shows_the_line_a_caret_and_the_cause() {
    assert_eq!(
        Fixture::new(SHOP).error(&["query", "## 名前\n?[名前] := *symbol{name: 名前, knd}"]),
        "error: `symbol` has no column `knd`\n \
         --> query:2:28\n\
         2 | ?[名前] := *symbol{name: 名前, knd}\n  \
           |                                ^^^\n\
         help: did you mean kind?\n"
    );
}

#[test]
fn each_wrong_query_is_told_why() {
    let shop = Fixture::new(SHOP);
    let nested = format!("?[x] := x = {}1{}", "(".repeat(1000), ")".repeat(1000));
    let chained = format!("?[x] := x = 1{}", ", x > 0 or x < 2".repeat(22));
    for (query, expected) in [
        ("", "no rule named `?`"),
        ("?[x] :- *file{path: x}", "a rule is written `head[x] := body`"),
        ("SELECT name FROM symbol", "this is Datalog"),
        ("?[x] := *file{path: x", "the query ends too early"),
        ("?[x] := *file[x]", "columns are named, in braces"),
        ("?[x] := file{path: x}", "starts with a star"),
        ("?[x] := *file{path = x}", "with a colon"),
        ("?[x] := *file{path: x} and x > 1", "a comma means `and`"),
        (r#"?[x] := x = "\d""#, "a backslash is written twice"),
        ("?[x] := *fle{path: x}", "did you mean file?"),
        ("?[x] := cals[x, _]", "did you mean calls?"),
        ("?[x] := calls[x]", "`calls` has 2 columns, not 1"),
        ("?[x] := label+[x, y], callers+[x, y]", "needs a value"),
        ("one[x] := x = 1; ?[x] := one+[x, _]", "needs a rule with two columns"),
        ("?[x] := *file{path}", "nothing gives `x` a value"),
        ("?[x] := *file{path: x}, y > 1", "nothing gives `y` a value"),
        ("?[x] := *file{path: x, lines: 'ten'}", "`lines` is of the type Int"),
        ("?[x] := *call{caller: x, callee: 'send'}", "name a symbol through a parameter"),
        ("?[x] := x = $y", "no parameter is named `y`"),
        ("param x: Integer\n?[x] := x = $x", "there are: String, Int"),
        ("param x: Int = 'a'\n?[x] := x = $x", "not of the type Int"),
        ("?[x] := callers(symbol: 'sned')[x, _, _, _, _, _]", "did you mean send"),
        ("?[x] := *file{path: x} :order y", "the answer has no column `y`"),
        ("?[x] := x = 1; ?[x, y] := x = 1, y = 2", "the same number of columns"),
        ("a[x] := *file{path: x}, not a[x]; ?[x] := a[x]", "`a` depends on itself through `not`"),
        ("?[x] := *file{path}, x = path + 1", "addition requires numbers"),
        ("?[x] := *file{path}, x = path + ':'", "concat(a, b)"),
        ("?[x] := *file{path, lines}, x = concat(path, lines)", "to_string(x)"),
        ("?[x] := *call_site{external: x}, starts_with(x, 'a')", r#"~ """#),
        ("?[x] := *call_site{receiver: x}, regex_matches(x, 'a')", r#"~ """#),
        ("?[x] := *call_site{receiver: x}, length(x) > 1", r#"~ """#),
        ("?[x] := *call_site{receiver: x}, x > 'a'", r#"~ """#),
        ("?[x] := *call_site{receiver}, x = receiver ++ '.'", r#"~ """#),
        ("?[x] := *parameter{position}, x = position * 2", "~ 0"),
        ("?[a, b] := calls(a, b)", "square brackets: calls[a, b]"),
        ("?[a] := *symbol{id: a}, not calls(a, _)", "square brackets: calls[a, _]"),
        ("own[a] := a = 1; ?[a] := own(a)", "square brackets: own[a]"),
        ("?[a, b] := cals(a, b)", "the rule calls[a, b]"),
        ("?[n] := *symbol{id}, n = count(id)", "`count` is an aggregate, not a function"),
        ("?[a, b] := calls+(a, b)", "square brackets"),
        ("?[a] := may_run(from: 'send')(a)", "square brackets"),
        ("?[a] := may_run(from: 'send')", "square brackets"),
        ("?[a] := may_run('send')[a]", "parameters are named"),
        ("?(a) := calls[a, _]", "square brackets"),
        ("?[a] := own[a]\nown(a) := a = 1", "square brackets"),
        ("?[x] := x in ('a', 'b')", "a list is written in square brackets"),
        ("?[x] := x in ('a')", "a list is written in square brackets"),
        ("?[x] := x = 'a', is_in(x, ('a', 'b'))", "a list is written in square brackets"),
        ("?[x, y] <- [(1, 2)]", "a list is written in square brackets"),
        ("?[a] := *calls{a}", "it is a rule"),
        ("?[name] := symbol(name)", "*symbol{"),
        ("?[x] := *file{path: x}, startswith(x, 'a')", "did you mean starts_with"),
        ("?[x] <- [[1]] :put file {x}", "queries only read"),
        ("::relations", "queries only read"),
        ("?[x] <~ CsvReader(url: 'a.csv')", "no algorithm is named `CsvReader`"),
        (&nested, "nested more than 16 deep"),
        (&chained, "multiply to more than 512 cases"),
    ] {
        let error = shop.error(&["query", query]);
        assert!(error.contains(expected) && error.contains('^'), "{query}\n{error}");
    }
}

#[test]
fn a_projects_query_is_a_command_a_rule_and_a_row() {
    let shop = Fixture::new(SHOP);
    let saved = "## Long names.\nparam least: Int = 9\nlong[n] := *symbol{name: n}, length(n) >= $least\n?[n] := long[n] :limit 1";
    shop.write(".codalog/queries/long-names.dl", saved);
    assert_eq!(shop.rows(&["long-names"]), ["test_checkout"]);
    // Its `:limit` and its other rules stay its own.
    assert_eq!(
        shop.ask("long[n] := n = 'x'; ?[count(n)] := long_names(least: 8)[n] or long[n]"),
        ["5"]
    );
    assert_eq!(
        shop.ask("?[doc, params, origin] := *rule{name: 'long-names', doc, params, origin}"),
        ["Long names. least: Int = 9 .codalog/queries/long-names.dl"]
    );
    shop.write(".codalog/queries/long-names.dl", "## Changed.\n?[n] := n = 1");
    assert_eq!(
        shop.ask("?[doc, n] := *rule{name: 'long-names', doc}, long_names[n]"),
        ["Changed. 1"]
    );
}

#[test]
fn a_broken_file_is_reported_and_disables_nothing_else() {
    let shop = Fixture::new(SHOP);
    shop.write(".codalog/queries/broken.dl", "?[x] :=");
    let output = shop.output(&["callers", "send"]);
    assert!(text(&output.stdout).contains("checkout"));
    assert!(text(&output.stderr).contains(".codalog/queries/broken.dl:1:8"));
    assert!(shop.error(&["broken"]).contains("the query ends too early"));
}

#[test]
fn a_projects_query_outranks_a_built_in_one_except_within_the_built_in_ones() {
    let shop = Fixture::new(SHOP);
    let dead = shop.rows(&["dead-code"]);
    shop.write(".codalog/queries/alive.dl", "?[x] := x = 1");
    assert_eq!(shop.rows(&["alive"]), ["1"]);
    assert_eq!(shop.rows(&["dead-code"]), dead);
}

#[test]
fn a_rule_meets_only_the_values_that_its_own_relations_give() {
    let project = Fixture::new("--- a.py\nimport os, b\n--- b.py\n");
    let query = "size[path, n] := *file{path}, n = length(path)
                 ?[module, n] := *import{file: 'a.py', module, target_file}, size[target_file, n]";
    assert_eq!(project.ask(query), ["b 4"]);
}

#[test]
fn an_expression_meets_no_null_that_a_join_leaves_out() {
    let project = Fixture::new("--- a.py\nimport os\nfrom b import f\n--- b.py\ndef f(): pass\n");
    project.write("c.py", String::from_iter((0..50).map(|n| format!("def g{n}(): pass\n"))));
    let query = "?[size] := *symbol{qualified: name}, *import{name}, size = length(name)";
    assert_eq!(project.ask(query), ["1"]);
}

#[test]
fn a_constant_that_can_match_nothing_is_refused() {
    let shop = Fixture::new(SHOP);
    for (query, hint) in [
        ("?[name] := *symbol{name, kind: 'func'}", "did you mean function"),
        ("?[id] := calls[id, 'send']", "param target: Symbol"),
        ("a(X) :- b(X).", "head[x] := body"),
    ] {
        has(&shop.error(&["query", query]), &[hint]);
    }
}

#[test]
fn a_limit_counts_each_row_once() {
    let project = Fixture::new(
        "--- a.py\ndef f(): pass\ndef g(): pass\ndef h(): pass\nf(); f(); f()\ng(); g(); g()\nh()\n",
    );
    let query = "called[id] := *call{callee: id}\n?[name] := called[id], *call{callee: id, name}";
    assert_eq!(project.ask(&format!("{query} :limit 2")), ["f", "g"]);
    assert_eq!(project.ask(&format!("{query} :offset 1 :limit 5")), ["g", "h"]);
}

#[test]
fn a_rule_that_is_worked_out_once_gives_the_same_rows() {
    let shop = Fixture::new(SHOP);
    // With only a few calls, the planner itself would work the rule out in full.
    let chain = (0..300).map(|n| format!("def f{n}(): f{}()\n", n + 1));
    shop.write("chain.py", String::from_iter(chain));
    let query = "edge[a, b] := calls[a, b]\n?[name] := *symbol{id, name: 'checkout'}, edge[id, b], *symbol{id: b, name}";
    assert_eq!(shop.ask(&format!("{query} :once edge")), shop.ask(query));
    let plan = |text: &str| shop.stdout(&["query", text, "--explain"]);
    assert_ne!(plan(&format!("{query} :once edge")), plan(query));
    assert!(shop.error(&["query", &format!("{query} :once egde")]).contains("no rule `egde`"));
}

#[test]
fn a_name_with_many_definitions_is_answered_for_each() {
    let project = Fixture::new("");
    project.write(
        "a.py",
        String::from_iter((0..300).map(|n| {
            format!("class C{n}:\n    def run(self): pass\ndef use{n}(): C{n}().run()\n")
        })),
    );
    assert_eq!(project.rows(&["callers", "run"]).len(), 300);
    assert_eq!(project.rows(&["blast-radius", "run"]).len(), 600);
    assert_eq!(project.rows(&["call-path", "use1,use2", "run"]).len(), 4);
}

#[test]
fn numbers_are_equal_by_value() {
    let shop = Fixture::new(SHOP);
    let cases: [(&str, &[&str]); 12] = [
        ("?[x] := x in [1, 1.0, 2 / 2, 1.5, -0.0]", &["0", "1", "1.5"]),
        ("n[x] <- [[2], [2.0], [4 / 2]]; ?[count(x)] := n[x]", &["1"]),
        ("?[x] := x in [2, 3], is_in(x / 2, [1])", &["2"]),
        ("?[x] := x in [2, 3], [x / 2] == [1]", &["2"]),
        ("?[x] := x = to_string(if(true, 4 / 2, 0))", &["2"]),
        ("?[x] := x = null ~ floor(2.5)", &["2"]),
        ("?[x] := x = parse_json('[3.0]') -> 0", &["3"]),
        ("?[x] := a = 10 ^ 10, x = a * a == 1e20", &["true"]),
        ("?[x] := x = 9007199254740993 - 1", &["9007199254740992"]),
        ("?[x] := x = is_nan(0 / 0) && is_infinite(1 / 0)", &["true"]),
        ("?[x] := x = 2 * vec([1, 2]) * 3 == vec([6, 12])", &["true"]),
        (
            "edge[] <- [[1, 2], [2, 3]]; start[] <- [[1]]; wanted[] <- [[2]]
             way[] <~ ShortestPathDijkstra(edge[], start[])
             ?[end] := way[_, end, cost, _], wanted[cost]",
            &["3"],
        ),
    ];
    for (query, expected) in cases {
        assert_eq!(shop.ask(query), expected, "{query}");
    }
}

#[test]
fn operators_bind_as_the_manual_says() {
    let cases = [
        ("2 + 7 % 4", "5"),
        ("7 % 4 * 2", "6"),
        ("2 * 7 % 4", "2"),
        ("(20) % (5 + 2) / 2 % 2 * 5", "5"),
        ("7 % 2 == 1", "true"),
        ("8 - 4 - 2", "2"),
        ("8 / 4 / 2", "1"),
        ("2 ^ 3 ^ 2", "512"),
        ("-2 ^ 2", "4"),
        ("-(2 ^ 2)", "-4"),
        ("2 ^ -1 * 4", "2"),
        ("1 < 2 == 3 < 4", "true"),
        ("true || false && false", "true"),
        ("!false && false", "false"),
        ("1 < 2 == true && true", "true"),
        ("if(true , [ true ] -> 0, false)", "true"),
        ("(true # a comment\n)", "true"),
        ("'a' ++ null ~ 'b' == 'ab'", "true"),
        ("-([5] -> 1 ~ 3)", "-3"),
        ("[5] -> 1 ~ 7 + 1", "8"),
        ("1 + /* ( */ 7 # )\n % 4", "4"),
    ];
    let rules = cases.map(|(expr, _)| format!("?[expr, value] := expr = {expr:?}, value = {expr}"));
    let mut expected = cases.map(|(expr, value)| format!("{expr} {value}"));
    expected.sort();
    assert_eq!(Fixture::new(SHOP).ask(&rules.join("\n")), expected);
}

#[test]
fn a_text_is_never_taken_for_a_symbol() {
    let shop = Fixture::new(SHOP);
    for query in [
        "?[id] := calls+[id, 'send']",
        "?[id] := calls+['send', id]",
        "?[id] := calls+[id, to], to == 'send'",
        "?[id] := calls[id, to], to != 'send'",
        "?[id] := calls[id, to], not to in ['send', 'save']",
        "?[id] := calls[id, to], is_in(to, ['send']) || false",
        "?[id] := name = 'send', to = name, *call{caller: id, callee: to}",
        "?[id] := *symbol{name}, calls[id, name]",
        "?[id] := calls[id, concat('se', 'nd')]",
        "?[id] := *symbol{id}, not (calls[id, near], calls+[near, 'send'])",
        "?[id] := outer[id, 'send']; outer[a, b] := inner[a, b]; inner[a, b] := calls[a, b]",
        "up[a, b] := calls[a, b]; up[a, c] := up[a, b], up[b, c]; ?[id] := up[id, 'send']",
        "gate[] <- [['send']]; ?[id] := gate[to], calls[id, to]",
        "fan[id, count(to)] := calls[id, to]; ?[n] := fan['send', n]",
        "?[x] := may_run(from: 'checkout')['send'], x = 1",
        "root[id] := id = 'send'; ?[id, via, how, why, first] <~ MayRun(root[id])",
        "rank[id, score] <~ PageRank(calls[a, b]); ?[score] := rank['send', score]",
        "a[] <- [['checkout']]; ?[] <~ ShortestPathDijkstra(calls[x, y], a[])",
        "param s: Symbol = 'send' ?[file] := loads[file, $s]",
    ] {
        has(&shop.error(&["query", query]), &["a text is compared with a symbol", "^", "help: "]);
    }
    let mixed = "node[x] := calls[x, _] or x = 'outside'; ?[x] := node[x], x == 'outside'";
    assert_eq!(shop.ask(mixed), ["outside"]);
}

#[test]
fn a_name_that_matches_nothing_is_reported() {
    let shop = Fixture::new(SHOP);
    let said = |body: &str| {
        let output = shop.output(&["query", &format!("?[x] := x = 1, {body}"), "--format=csv"]);
        assert!(output.status.success(), "{body}: {}", text(&output.stderr));
        text(&output.stderr)
    };
    for (body, expected) in [
        ("*symbol{name: 'chekout'}", ["`chekout`", "did you mean checkout"]),
        ("*symbol{name}, 'chekout' == name", ["`chekout`", "did you mean checkout"]),
        ("*symbol{name}, name == 'send' || name == 'sav'", ["`sav`", "did you mean save"]),
        ("*symbol{name}, name in ['send', 'sav']", ["`sav`", "did you mean save"]),
        ("*symbol{name}, !is_in(name, ['sav'])", ["`sav`", "did you mean save"]),
        ("not *symbol{name: 'sav'}", ["`sav`", "did you mean save"]),
        ("n[_, 'sav']; n[id, name] := *symbol{id, name}", ["`sav`", "did you mean save"]),
        ("n[name], *symbol{name}; n[] <- [['send'], ['sav']]", ["`sav`", "did you mean save"]),
        ("*symbol{name: 'Loud.deliver'}", ["`Loud.deliver`", "`qualified`"]),
        ("*symbol{qualified: 'Loud.delivr'}", ["`Loud.delivr`", "did you mean Loud.deliver"]),
        ("*symbol{qualified: 'Loud.__init__'}", ["`Loud.__init__`", "Backend.__init__"]),
        ("*call{name: 'print'}", ["`print`", "*call_site"]),
        ("*call_site{name: 'prnt'}", ["`prnt`", "no symbol, call"]),
        ("*call_site{name}, name in ['eval', 'chekout']", ["`chekout`", "did you mean checkout"]),
        ("*symbol{file: 'shop/bd.py'}", ["`shop/bd.py`", "did you mean shop/db.py"]),
        ("*symbol{file}, file == 'shop'", ["`shop`", "it is a folder"]),
        ("loads[file, _], starts_with(file, 'shops/')", ["`shops/`", "did you mean shop/"]),
        ("*symbol{kind}, kind == 'func'", ["`func`", "did you mean function"]),
    ] {
        let said = said(body);
        has(&said, &expected);
        assert_eq!(said.matches("note: ").count(), 1, "{body}: {said}");
    }
    for body in [
        "*symbol{name: 'send', file: 'shop/mail.py', doc: 'anything'}",
        "*call_site{name: 'print'}, not *call_site{external: 'os.system'}",
        "n['Loud.deliver']; n[x] := *symbol{name: x} or *symbol{qualified: x}",
        "n['other']; n[x] := *symbol{name: x} or *symbol{doc: x}",
        "*symbol{name}, starts_with(name, 'zz')",
        "*call_site{name}, name in ['print', 'eval', 'exec']",
    ] {
        assert_eq!(said(body), "", "{body}");
    }
    let many = Vec::from_iter((10..40).map(|number| format!("'absent{number}'"))).join(", ");
    has(&said(&format!("*symbol{{name}}, name in [{many}]")), &["`absent10`", "`absent39`"]);
}

#[test]
fn the_documented_queries_give_no_warning() {
    let page = include_str!("../../docs/queries.md");
    let blocks = page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let project = Fixture::new("");
    let mut queries = Vec::new();
    for (info, content) in blocks {
        match info.split_once(' ') {
            Some((_, path)) => project.write(path, format!("{content}\n")),
            None if info == "datalog" => queries.push(content),
            None => {}
        }
    }
    let root = Root::at(&project.root()).unwrap();
    let moment = Project::with_cache(root, &project.cache()).now().unwrap();
    let warnings = |text: &str| {
        let report = moment.ask(&Query::parse("example.dl", text).unwrap(), &[]).unwrap();
        Vec::from_iter(report.notes().filter(|note| note.contains("example.dl:")))
    };
    assert_eq!(warnings("?[id] := *symbol{id, name: 'absent'}").len(), 1);
    assert!(queries.len() > 20);
    for query in queries {
        assert!(warnings(query).is_empty(), "{:?}", warnings(query));
    }
}

#[test]
fn a_worker_reads_what_its_caller_has_read() {
    let project = Fixture::new("--- a.py\ndef old(): pass\n");
    let saved = ".codalog/queries/functions.dl";
    project.write(saved, "?[name] := *symbol{name, kind: 'function'}");
    let worker = Worker { program: program().into(), seconds: 600, megabytes: 2048 };
    let root = Root::at(&project.root()).unwrap();
    let moment = Project::with_cache(root, &project.cache()).with_worker(worker).now().unwrap();
    let query = Query::parse("query", "?[name] := functions[name]").unwrap();

    project.write("a.py", "def new(): pass\n");
    project.write(saved, "?[name] := *symbol{name, kind: 'module'}");
    assert_eq!(project.ask("?[name] := *symbol{name, kind: 'function'}"), ["new"]);
    assert_eq!(moment.ask(&query, &[]).unwrap().table.rows, [["old"]]);

    project.stdout(&["index", "--rebuild"]);
    assert_eq!(moment.ask(&query, &[]).unwrap().table.rows, [["old"]]);
}

/// Otherwise `cargo install` could build two programs that share an index, with other grammars.
#[test]
fn each_grammar_is_pinned_to_one_version() {
    let manifest: toml::Table = include_str!("../../Cargo.toml").parse().unwrap();
    let dependencies = manifest["dependencies"].as_table().unwrap().iter();
    let grammars = Vec::from_iter(dependencies.filter(|(name, _)| name.contains("tree-sitter")));
    assert!(grammars.len() > 20);
    for (name, dependency) in grammars {
        let version = dependency.get("version").unwrap_or(dependency).as_str().unwrap();
        assert!(version.starts_with('=') && version.split('.').count() == 3, "{name} = {version}");
    }
}
