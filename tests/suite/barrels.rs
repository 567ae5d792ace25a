//! Modules and headers that pass on very many others are searched by lists, with the same answers.

use crate::support::Fixture;

/// Enough for any module to count as a barrel, and any header as an umbrella.
const MODULES: usize = 70;

/// Each stated call of `main`, as the name and the file of what it calls.
fn callees(project: &Fixture) -> Vec<String> {
    project.ask(
        r#"?[callee] := *symbol{id: main, name: "main"}, *call{caller: main, callee: id},
            *symbol{id, name, file}, callee = concat(name, " in ", file)"#,
    )
}

fn resolved(project: &Fixture) -> u64 {
    project.json(&["index"])[0]["resolved"].as_u64().unwrap()
}

/// Writes a file for each module, and gives a line for each. `#` stands for its number.
fn modules(project: &Fixture, path: &str, text: &str, line: &str) -> String {
    let mut lines = String::new();
    for number in 0..MODULES {
        let filled = |template: &str| template.replace('#', &number.to_string());
        project.write(&filled(path), filled(text));
        lines += &filled(line);
    }
    lines
}

#[test]
fn names_are_found_through_nested_barrels_as_they_change() {
    let project = Fixture::new(
        "--- main.ts\nimport { f7, deep, common, later } from './lib';\n\
         function main() { f7(); deep(); common(); later(); }\n\
         --- other.ts\nimport { f8 } from './lib';\nf8();\n\
         --- lib/inner/index.ts\nexport * from './deep';\nexport * from './whole';\n\
         --- lib/inner/deep.ts\nexport function deep() {}\nfunction f7() {}\n\
         --- lib/inner/whole.js\nclass A { static common() {} }\nmodule.exports = A;\n",
    );
    let stars =
        modules(&project, "lib/m#.ts", "export function f#() {}\n", "export * from './m#';\n");
    project.write("lib/index.ts", format!("export * from './inner';\n{stars}"));
    let known = ["common in lib/inner/whole.js", "deep in lib/inner/deep.ts", "f7 in lib/m7.ts"];
    assert_eq!(callees(&project), known);

    project.write("lib/m9.ts", "export function later() {}\n");
    assert_eq!(resolved(&project), 2);
    assert_eq!(callees(&project), [&known[..], &["later in lib/m9.ts"]].concat());

    project.edit("lib/inner/deep.ts", "function f7", "export function f7");
    assert_eq!(callees(&project)[2], "f7 in lib/inner/deep.ts");
}

#[test]
fn the_last_star_of_a_package_holds_unless_it_withholds_the_name() {
    let project = Fixture::new(
        "--- main.py\nfrom p import twice, shared, leaf\ndef main(): twice(); shared(); leaf.run()\n\
         --- p/early.py\ndef twice(): pass\ndef shared(): pass\n\
         --- p/base.py\ndef shared(): pass\n\
         --- p/open.py\nfrom .base import *\ndef twice(): pass\n\
         --- p/sub/__init__.py\n\n--- p/sub/leaf.py\ndef run(): pass\n",
    );
    let stars = modules(&project, "p/m#.py", "from p import *\n", "from .m# import *\n");
    let own = ["sub", "early", "open"].map(|name| format!("from .{name} import *\n")).concat();
    project.write("p/__init__.py", format!("{own}{stars}"));
    let expected = ["run in p/sub/leaf.py", "shared in p/base.py", "twice in p/open.py"];
    assert_eq!(callees(&project), expected);

    let gate = "from .early import *\ndef _own(): pass\n__all__ = ['_own']\n";
    project.write("p/gate.py", gate);
    project.write("p/__init__.py", format!("{own}{stars}from .gate import *\n"));
    assert_eq!(callees(&project), expected);

    project.edit("p/gate.py", "'_own'", "'twice'");
    assert_eq!(callees(&project), [expected[0], expected[1], "twice in p/early.py"]);
    project.write("p/__init__.py", format!("{stars}from .gate import *\n"));
    assert_eq!(callees(&project), ["twice in p/early.py"]);
    project.edit("p/gate.py", "['twice']", "['twice']; __all__.extend(more)");
    assert_eq!(callees(&project), ["shared in p/early.py", "twice in p/early.py"]);
}

#[test]
fn a_name_from_outside_a_package_passes_by_any_star_that_does_not_withhold_it() {
    let project = Fixture::new(
        "--- main.py\nfrom p import shared\ndef main(): shared()\n\
         --- q/__init__.py\n\n--- q/base.py\ndef shared(): pass\n\
         --- p/gate.py\nfrom q.base import *\n__all__ = ['_own']\n\
         --- p/other_gate.py\nfrom q.base import *\n__all__ = []\n\
         --- p/open.py\nfrom q.base import *\n",
    );
    // Too few for the package to list what lies outside it.
    let stars = modules(&project, "p/m#.py", "\n", "from .m# import *\n");
    let stars = String::from_iter(stars.split_inclusive('\n').take(20));
    let gates = "from .other_gate import *\nfrom .gate import *\n";
    project.write("p/__init__.py", format!("{stars}{gates}"));
    assert_eq!(callees(&project), [""; 0]);
    project.write("p/__init__.py", format!("from .open import *\n{stars}{gates}"));
    assert_eq!(callees(&project), ["shared in q/base.py"]);
}

#[test]
fn a_crate_root_of_globs_offers_functions_and_variants() {
    let project = Fixture::new(
        "--- Cargo.toml\n[package]\nname = \"a\"\n\
         --- src/kinds.rs\npub enum Kind { Round(u8) }\npub use Kind::*;\n\
         --- src/user.rs\nuse crate::*;\nfn main() { f7(); Round(1); }\n",
    );
    let globs = modules(
        &project,
        "src/m#.rs",
        "use crate::*;\npub fn f#() {}\n",
        "mod m#; pub use m#::*;\n",
    );
    project.write("src/lib.rs", format!("mod user;\n{globs}mod kinds; pub use kinds::*;\n"));
    assert_eq!(callees(&project), ["Round in src/kinds.rs", "f7 in src/m7.rs"]);
}

#[test]
fn a_fortran_module_offers_what_one_of_its_uses_keeps_private() {
    let project = Fixture::new(
        "--- main.f90\nsubroutine main()\nuse everything\ncall f7()\ncall base()\nend subroutine\n\
         --- bases.f90\nmodule bases\ncontains\nsubroutine base()\nend subroutine\nend module\n\
         --- closed.f90\nmodule closed\nuse bases\nprivate\nend module\n\
         --- passing.f90\nmodule passing\nuse bases\nend module\n",
    );
    let module = "module m#\ncontains\nsubroutine f#()\nend subroutine\nend module\n";
    let uses = modules(&project, "m#.f90", module, "use m#\n");
    project.write(
        "all.f90",
        format!("module everything\nuse closed\n{uses}use passing\nend module\n"),
    );
    assert_eq!(callees(&project), ["base in bases.f90", "f7 in m7.f90"]);
}

#[test]
fn an_umbrella_header_pastes_in_static_functions_as_it_changes() {
    let project = Fixture::new(
        "--- main.c\n#include \"all.h\"\nint main() { f7(); deep(); }\n\
         --- deep.h\nstatic void deep() {}\n\
         --- other.c\nstatic void deep() {}\nstatic void f7() {}\n",
    );
    let includes = modules(&project, "m#.h", "static void f#() {}\n", "include \"m#.h\"\n");
    project.write("all.h", includes.replace("include", "#include"));
    assert_eq!(callees(&project), ["f7 in m7.h"]);

    project.write("m9.h", "#include \"deep.h\"\n");
    assert_eq!(callees(&project), ["deep in deep.h", "f7 in m7.h"]);
}

#[test]
fn a_go_type_is_related_to_the_nearest_of_very_many_interfaces_and_may_run_for_all() {
    let project = Fixture::new("--- go.mod\nmodule a\n");
    for number in 100..220 {
        let text = format!(
            "package m\ntype Closer interface {{ Close() }}\nfunc Shut{number}(it Closer) {{ it.Close() }}\n"
        );
        project.write(&format!("m{number}/a.go"), text);
    }
    project.write("m100/file.go", "package m\ntype File struct{}\nfunc (File) Close() {}\n");
    project.write(
        "z/main.go",
        "package main\nimport (\nnear \"a/m100\"\nfar \"a/m219\"\n)\nfunc main() { far.Shut219(near.File{}) }\n",
    );
    let related = "?[count(base), max(file)] := *extends{base}, *symbol{id: base, file: home}, file = to_int(regex_extract_first(home, '[0-9]+'))";
    assert_eq!(project.ask(related), ["100 199"]);
    let live = "?[qualified] := may_run(from: 'z/main.go:main')[id], *symbol{id, qualified, name: 'Close', file: 'm100/file.go'}";
    assert_eq!(project.ask(live), ["File.Close"]);
}
