//! The words of C and C++ by which the head of a declaration is told from other code.

/// It takes brackets, and says nothing of names or types.
pub fn is_attribute(word: &str) -> bool {
    matches!(
        word,
        "__attribute__"
            | "__attribute"
            | "__declspec"
            | "__pragma"
            | "_Pragma"
            | "alignas"
            | "_Alignas"
    )
}

/// A compiler's own word that may be left out.
pub fn is_extension(word: &str) -> bool {
    matches!(
        word,
        "__cdecl"
            | "__extension__"
            | "__fastcall"
            | "__forceinline"
            | "__inline"
            | "__inline__"
            | "__restrict"
            | "__restrict__"
            | "__stdcall"
            | "__thread"
            | "__vectorcall"
            | "_Noreturn"
            | "restrict"
    )
}

pub fn is_specifier(word: &str) -> bool {
    matches!(
        word,
        "const"
            | "consteval"
            | "constexpr"
            | "constinit"
            | "explicit"
            | "extern"
            | "final"
            | "friend"
            | "inline"
            | "mutable"
            | "noexcept"
            | "override"
            | "register"
            | "static"
            | "thread_local"
            | "typedef"
            | "virtual"
            | "volatile"
    )
}

pub fn is_builtin_type(word: &str) -> bool {
    matches!(
        word,
        "bool"
            | "char"
            | "double"
            | "float"
            | "int"
            | "long"
            | "short"
            | "signed"
            | "unsigned"
            | "void"
    )
}

/// A name follows it.
pub fn is_tag(word: &str) -> bool {
    matches!(word, "class" | "enum" | "struct" | "typename" | "union")
}

/// It starts what no grammar would take for a name.
pub fn is_structural(word: &str) -> bool {
    matches!(word, "namespace" | "template" | "typename" | "try" | "catch" | "}")
        || matches!(word, "private" | "protected" | "public")
}

/// What follows it in brackets is no list of arguments.
pub fn takes_operand(word: &str) -> bool {
    matches!(word, "catch" | "decltype" | "explicit" | "noexcept" | "requires" | "throw")
}

/// It stands only in statements and expressions.
pub fn is_executable(word: &str) -> bool {
    matches!(
        word,
        "break"
            | "case"
            | "co_await"
            | "co_return"
            | "co_yield"
            | "continue"
            | "delete"
            | "do"
            | "else"
            | "for"
            | "goto"
            | "if"
            | "new"
            | "return"
            | "sizeof"
            | "switch"
            | "while"
    )
}
