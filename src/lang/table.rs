//! The entry of each language. `docs/adding-a-language.md` says what else a new one needs.

use std::sync::OnceLock;

use super::{Family, Language};

macro_rules! languages {
    ($($name:literal {
        title: $title:literal,
        family: $family:ident,
        extensions: $extensions:literal,
        $(file_names: $file_names:literal,)?
        $(interpreters: $interpreters:literal,)?
        folders: $folders:expr,
        grammar: $grammar:expr,
    })*) => {
        pub static LANGUAGES: [Language; [$($name),*].len()] = [$(Language {
            name: $name,
            title: $title,
            family: Family::$family,
            extensions: $extensions,
            file_names: concat!($($file_names)?),
            interpreters: concat!($($interpreters)?),
            folders: &$folders,
            original_grammar: || $grammar.into(),
            grammar: OnceLock::new(),
            rules: OnceLock::new(),
        }),*];
    };
}

languages! {
    "python" {
        title: "Python",
        family: Python,
        extensions: "py pyi pyw",
        file_names: "SConstruct SConscript wscript",
        interpreters: "python pypy uv pipx",
        folders: ["python"],
        grammar: tree_sitter_python::LANGUAGE,
    }
    "rust" {
        title: "Rust",
        family: Rust,
        extensions: "rs",
        interpreters: "cargo rust-script",
        folders: ["rust"],
        grammar: tree_sitter_rust::LANGUAGE,
    }
    "javascript" {
        title: "JavaScript",
        family: JavaScript,
        extensions: "js mjs cjs jsx",
        interpreters: "node nodejs zx",
        folders: ["ecmascript", "jsx", "javascript"],
        grammar: tree_sitter_javascript::LANGUAGE,
    }
    "typescript" {
        title: "TypeScript",
        family: JavaScript,
        extensions: "ts mts cts",
        interpreters: "deno bun ts-node tsx",
        folders: ["ecmascript", "typescript"],
        grammar: tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
    }
    "tsx" {
        title: "TypeScript",
        family: JavaScript,
        extensions: "tsx",
        folders: ["ecmascript", "typescript", "jsx", "tsx"],
        grammar: tree_sitter_typescript::LANGUAGE_TSX,
    }
    "astro" {
        title: "Astro",
        family: JavaScript,
        extensions: "astro",
        folders: ["astro"],
        grammar: tree_sitter_astro_next::LANGUAGE,
    }
    "vue" {
        title: "Vue",
        family: JavaScript,
        extensions: "vue",
        folders: ["ecmascript", "typescript", "vue"],
        grammar: tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
    }
    "svelte" {
        title: "Svelte",
        family: JavaScript,
        extensions: "svelte",
        folders: ["ecmascript", "typescript", "svelte"],
        grammar: tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
    }
    "angular" {
        title: "Angular",
        family: JavaScript,
        extensions: "",
        folders: ["ecmascript", "typescript", "angular"],
        grammar: tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
    }
    "go" {
        title: "Go",
        family: Go,
        extensions: "go",
        folders: ["go"],
        grammar: tree_sitter_go::LANGUAGE,
    }
    "java" {
        title: "Java",
        family: Jvm,
        extensions: "java",
        folders: ["java"],
        grammar: tree_sitter_java::LANGUAGE,
    }
    "kotlin" {
        title: "Kotlin",
        family: Jvm,
        extensions: "kt kts",
        interpreters: "kotlin",
        folders: ["kotlin"],
        grammar: tree_sitter_kotlin_ng::LANGUAGE,
    }
    "csharp" {
        title: "C#",
        family: CSharp,
        extensions: "cs",
        folders: ["csharp"],
        grammar: tree_sitter_c_sharp::LANGUAGE,
    }
    "xaml" {
        title: "XAML",
        family: CSharp,
        extensions: "",
        folders: ["csharp", "xaml"],
        grammar: tree_sitter_c_sharp::LANGUAGE,
    }
    "c" {
        title: "C",
        family: C,
        extensions: "c",
        folders: ["c"],
        grammar: tree_sitter_c::LANGUAGE,
    }
    "cpp" {
        title: "C++",
        family: C,
        extensions: "cc cpp cxx c++ h hh hpp hxx h++ inl ipp tcc tpp cppm ixx cu cuh ino",
        folders: ["c", "cpp"],
        grammar: tree_sitter_cpp::LANGUAGE,
    }
    "fortran" {
        title: "Fortran",
        family: Fortran,
        extensions: "f90 f95 f03 f08",
        folders: ["fortran"],
        grammar: tree_sitter_fortran::LANGUAGE,
    }
    "fortran" {
        title: "Fortran",
        family: Fortran,
        extensions: "f f77 for ftn",
        folders: ["fortran", "fortran-fixed"],
        grammar: tree_sitter_fortran::LANGUAGE,
    }
    "ruby" {
        title: "Ruby",
        family: Ruby,
        extensions: "rb rake gemspec ru",
        file_names: "Rakefile Gemfile Fastfile Vagrantfile Podfile",
        interpreters: "ruby jruby",
        folders: ["ruby"],
        grammar: tree_sitter_ruby::LANGUAGE,
    }
    "php" {
        title: "PHP",
        family: Php,
        extensions: "php phtml",
        interpreters: "php",
        folders: ["php"],
        grammar: tree_sitter_php::LANGUAGE_PHP,
    }
    "swift" {
        title: "Swift",
        family: Swift,
        extensions: "swift",
        interpreters: "swift",
        folders: ["swift"],
        grammar: tree_sitter_swift::LANGUAGE,
    }
    "bash" {
        title: "Bash",
        family: Bash,
        extensions: "sh bash",
        interpreters: "sh bash dash ash ksh zsh",
        folders: ["bash"],
        grammar: tree_sitter_bash::LANGUAGE,
    }
    "css" {
        title: "CSS",
        family: Data,
        extensions: "css",
        folders: ["css"],
        grammar: tree_sitter_css::LANGUAGE,
    }
    "html" {
        title: "HTML",
        family: Data,
        extensions: "html htm",
        folders: ["html"],
        grammar: tree_sitter_html::LANGUAGE,
    }
    "json" {
        title: "JSON",
        family: Data,
        extensions: "json",
        folders: ["json"],
        grammar: tree_sitter_json::LANGUAGE,
    }
    "markdown" {
        title: "Markdown",
        family: Data,
        extensions: "md mdx",
        folders: ["markdown"],
        grammar: tree_sitter_md::LANGUAGE,
    }
    "toml" {
        title: "TOML",
        family: Data,
        extensions: "toml",
        folders: ["toml"],
        grammar: tree_sitter_toml_ng::LANGUAGE,
    }
    "yaml" {
        title: "Yaml",
        family: Data,
        extensions: "yaml yml",
        folders: ["yaml"],
        grammar: tree_sitter_yaml::LANGUAGE,
    }
}
