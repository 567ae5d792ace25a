; Expressions and types. An operator leads to the result of its method where the type has one, as an
; iterator or a container does.

(identifier) @expr.name
((type_identifier) @expr.name (#set! type_only))
((type_identifier) @expr.unknown (#any-of? @expr.unknown "auto" "__auto_type" "typeof" "__type"))
(field_declaration declarator: (field_identifier) @expr.name)
[(pointer_declarator declarator: (field_identifier) @expr.name)
 (array_declarator declarator: (field_identifier) @expr.name)]

(field_expression argument: (_) @object field: (field_identifier) @name) @expr.member
(call_expression function: (_) @callee arguments: (_) @arguments) @expr.call

; In a function, a macro that heads a block reads as the header of another function.
(compound_statement
  (function_definition
    type: (type_identifier) @name
    declarator: (parenthesized_declarator) @arguments @expr.call))
(compound_statement
  (function_definition
    declarator: (parenthesized_declarator
      (function_declarator declarator: (identifier) @callee parameters: (_) @arguments) @expr.call)))

[(parenthesized_expression (_) @value .)
 (comma_expression right: (_) @value)
 (assignment_expression right: (_) @value)
 (update_expression argument: (_) @value)
 (unary_expression operator: "-" argument: (_) @value)
 (binary_expression left: (_) @value operator: ["+" "-"] right: (number_literal))] @expr.same
((pointer_expression operator: "*" argument: (_) @value) @expr.same (#set! via "operator*?"))
((pointer_expression operator: "&" argument: (_) @value) @expr.same (#set! via "operator&?"))
((subscript_expression argument: (_) @value) @expr.same (#set! via "operator[]?"))
(conditional_expression consequence: (_) @argument alternative: (_) @argument) @expr.either
[(cast_expression type: (_) @type) (compound_literal_expression type: (_) @type)] @expr.cast
(null) @expr.null

; `struct point p = { .x = 1 }` writes a field of `point`.
(declaration
  type: (_) @object
  declarator: (init_declarator
    value: (initializer_list (initializer_pair . (field_designator (_) @name) @expr.path @pattern @assign))))

[(type_descriptor type: (_) @value)
 (struct_specifier name: (_) @value !body)
 (union_specifier name: (_) @value !body)
 (enum_specifier name: (_) @value !body)] @expr.same
(function_declarator declarator: (parenthesized_declarator) parameters: (_) @expr.signature)
([(primitive_type) (sized_type_specifier)] @expr.name (#set! type_only) (#set! silent))

[(attribute_specifier) (attribute_declaration) (ms_declspec_modifier)] @ignore

; A `char *` is text, which an overload tells from one character. A `void *` takes anything.
((_ type: (primitive_type) @expr.name
    declarator: [(pointer_declarator) (abstract_pointer_declarator) (array_declarator)
                 (init_declarator declarator: [(pointer_declarator) (array_declarator)])])
 (#eq? @expr.name "char")
 (#set! name "char*"))
((parameter_declaration type: (primitive_type) @expr.unknown) (#eq? @expr.unknown "void"))

; A string that is passed may name a function, as it does for `dlsym`.
(argument_list (string_literal) @expr.literal)
(case_statement value: (_) @use.pattern)
