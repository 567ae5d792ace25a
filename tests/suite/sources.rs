//! Source files as people really save them, and those that are left out.

use crate::support::Fixture;

const FUNCTIONS: &str = "?[file, name, line] := *symbol{file, name, line, kind: 'function'}";

#[test]
fn a_syntax_error_costs_only_the_broken_part() {
    let project = Fixture::new(
        "--- a.py\ndef before(): pass\ndef broken():\n    x = = 1\ndef after(): before()\n\
         --- b.rs\nfn before() {}\nfn broken() { let = ; }\nfn after() { before() }\n\
         --- c.ts\nfunction before() {}\nfunction broken() { let = = ; }\nfunction after() { before() }\n",
    );
    let calls = project
        .ask("?[file, from, name] := *call{file, caller, name}, *symbol{id: caller, name: from}");
    assert_eq!(calls, ["a.py after before", "b.rs after before", "c.ts after before"]);
}

#[test]
fn an_unclosed_bracket_does_not_swallow_the_rest_of_the_file() {
    let python = |line| format!("def a(): pass\ndef broken():\n    {line}\n\ndef b():\n    a()\n");
    let braces = |start: &str, word: &str, line: &str| {
        format!(
            "{start}{word} a() {{}}\n{word} broken() {{\n    {line}\n}}\n\n{word} b() {{\n    a();\n}}\n"
        )
    };
    let mut files =
        Vec::from(["print(1,", "x = [1, 2", "x = {1: f(2)"].map(|line| ("py", python(line))));
    for line in ["print(1,", "if (x) {", "x[1;"] {
        files.push(("rs", braces("", "fn", line)));
        files.push(("go", braces("package p\n", "func", line)));
        files.push(("ts", braces("", "function", line)));
        files.push(("c", braces("", "void", line)));
    }
    let project = Fixture::new("");
    for (number, (extension, text)) in files.iter().enumerate() {
        project.write(&format!("{number}/a.{extension}"), text);
    }
    let lost = "?[file] := *file{path: file}, \
        not (*call{file, caller, name: 'a'}, *symbol{id: caller, qualified: 'b'})";
    assert_eq!(project.ask(lost), [""; 0]);
    assert_eq!(project.ask("?[count(path)] := *file{path, has_errors: true}"), ["15"]);
}

#[test]
fn line_ends_encodings_and_letter_case_change_nothing() {
    let clean = "# café\ndef größe():\n\t\"\"\"One.\n\n\tTwo.\"\"\"\n\treturn größe()\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let query = "?[name, line, doc, at, text] := *symbol{id, name, line, doc}, *call{callee: id, line: at, text}";
    let variants: [(&str, Vec<u8>); 7] = [
        ("a.py", clean.replace('\n', "\r").into()),
        ("a.py", clean.into()),
        ("a.py", clean.replace('\n', "\r\n").into()),
        ("a.py", format!("\u{feff}{clean}").into()),
        ("a.py", utf16),
        ("a.py", clean.trim_end().into()),
        ("日本 #%/A.PY", clean.into()),
    ];
    for (path, bytes) in variants {
        let project = Fixture::new("");
        project.write(path, bytes);
        assert_eq!(project.ask(query), ["größe 2 One.\n\nTwo. 6 return größe()"], "{path}");
    }
}

#[test]
fn files_that_are_left_out_are_listed_with_the_reason() {
    let project = Fixture::new(
        "--- kept.py\ndef f(): pass\n--- .gitignore\nbuild/\n--- build/a.py\ndef g(): pass\n",
    );
    project.write("huge.py", vec![b'\n'; 10_000_001]);
    project.write("binary.py", b"\x7fELF\0");
    assert_eq!(project.ask(FUNCTIONS), ["kept.py f 1"]);
    assert_eq!(
        project.ask("?[path, reason] := *skipped{path, reason}"),
        ["binary.py binary", "huge.py too large"]
    );
}

#[test]
fn deep_nesting_and_long_chains_end() {
    let project = Fixture::new("");
    let nested = format!("x = {}1{}", "(".repeat(20_000), ")".repeat(20_000));
    let chain: String = (1..3000).map(|n| format!("def f{n}(): return f{}()\n", n - 1)).collect();
    project.write("a.py", format!("{nested}\nclass A:\n    def m(self): pass\ndef f0(): return A()\n{chain}f9().m()\nf2999().m()\n"));
    assert_eq!(project.ask("?[count_unique(line)] := *call_site{name: 'm', line}"), ["2"]);
    assert_eq!(project.ask("param f: Symbol = 'f0'\n?[count(a)] := calls+[a, $f]"), ["3000"]);
}

#[test]
fn a_data_file_gives_a_bounded_outline() {
    let project = Fixture::new("");
    let keys = |count: usize| (0..count).map(|n| format!("key{n}: 1\n")).collect::<String>();
    project.write("many.yaml", keys(1000));
    project.write("lock.yaml", keys(60_000));
    assert_eq!(
        project.ask("?[file, count(id)] := *symbol{id, file}"),
        ["lock.yaml 1", "many.yaml 301"]
    );
}

#[test]
fn every_link_of_a_long_chain_is_read() {
    let project = Fixture::new("");
    let (sum, chain) = (vec!["f()"; 400].join("\n+ "), ".g()\n".repeat(200));
    project.write(
        "A.java",
        format!("class A {{ String f() {{ return {sum}; }} A g() {{ return this{chain}; }} }}"),
    );
    assert_eq!(project.ask("?[name, count(line)] := *call_site{name, line}"), ["f 400", "g 200"]);
}
