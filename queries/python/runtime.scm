; What may name code without being read as a name.

(string) @text.string
(ERROR) @text.tokens

((if_statement condition: (comparison_operator) @_test consequence: (_) @main)
 (#match? @_test "^__name__ *== *.__main__.$"))

((call function: (identifier) @_function arguments: (_ . (_) @object . (_) @value)) @lookup.member
 (#eq? @_function "getattr")
 (#set! needs_holder))
((call function: (attribute attribute: (_) @_function) arguments: (_ . (_) @object . (_) @value)) @lookup.member
 (#eq? @_function "__getattribute__")
 (#set! needs_holder))
((call function: (attribute object: (_) @object attribute: (_) @_function) arguments: (_ . (_) @value .)) @lookup.member
 (#eq? @_function "__getattribute__")
 (#set! needs_holder))
((call function: (_) @_function arguments: (_ . (_) @object)) @lookup.member
 (#any-of? @_function "dir" "getmembers" "inspect.getmembers"))
((call function: (identifier) @_function) @lookup.member (#eq? @_function "globals") (#set! this_file))
((subscript) @lookup.member (#eq? @lookup.member "sys.modules[__name__]") (#set! this_file))

((call function: [(identifier) @_function (attribute attribute: (_) @_function)] arguments: (_ . (_) @value))
   @lookup.module
 (#any-of? @_function "__import__" "import_module" "import_string" "run_module" "spec_from_file_location"))

((attribute object: (_) @object attribute: (_) @_name) @lookup.subclass (#eq? @_name "__subclasses__"))
