; Definitions that C and C++ have in common. Each pattern must be valid in both grammars.
; A pattern that only adds to a definition has a wildcard root over a named child. It is matched from
; that child, and compiles several times faster than one rooted at a declaration.

; A declarator leads to the name inside it. That of a function does not, so it declares no variable.

[(init_declarator declarator: (_) @value)
 (pointer_declarator declarator: (_) @value)
 (array_declarator declarator: (_) @value)
 (attributed_declarator . (_) @value)
 (parenthesized_declarator (_) @value .)
 (function_declarator declarator: (parenthesized_declarator (pointer_declarator) @value))] @expr.same

; Functions. A name in brackets keeps a macro of that name from expanding.

((function_definition
   declarator: [(function_declarator declarator: (_) @name)
                (pointer_declarator [(function_declarator declarator: (_) @name)
                                     (pointer_declarator (function_declarator declarator: (_) @name))])])
 @def.function
 (#not-match? @name "^\\(\\s*\\*"))
(function_definition
  declarator: (function_declarator
    declarator: (parenthesized_declarator (pointer_declarator (function_declarator declarator: (_) @name)))))
  @def.function
(_ body: (compound_statement) @body) @def
((function_definition type: (_) @type) @def (#not-eq? @type "auto"))

((declaration
   type: (_) @type
   declarator: [(function_declarator declarator: (_) @name)
                (pointer_declarator [(function_declarator declarator: (_) @name)
                                     (pointer_declarator (function_declarator declarator: (_) @name))])])
 @def.function
 (#not-match? @name "^\\([^*]*\\*")
 (#set! declaration))

; A prototype in a block only repeats a function from outside it.
([(compound_statement (declaration declarator: (function_declarator declarator: (identifier))) @def)
  (case_statement (declaration declarator: (function_declarator declarator: (identifier))) @def)]
 (#set! name ""))

((parameter_list (parameter_declaration type: (_) @type declarator: (_)? @pattern) @def.parameter)
 (#not-eq? @def.parameter "void"))
((parameter_list _ @def.parameter . ")") (#eq? @def.parameter "...") (#set! variadic))

; The parameters of a function pointer are not those of the function around it.
(function_declarator declarator: (parenthesized_declarator (pointer_declarator)) parameters: (_) @scope)
(parameter_declaration declarator: [(function_declarator) (abstract_function_declarator)] @scope)

; Types. A struct without a tag is known by the name that a typedef gives it.

[(struct_specifier name: (_)? @name body: (_) @body)
 (union_specifier name: (_)? @name body: (_) @body)] @def.class @expr.class
(enum_specifier name: (_)? @name body: (_) @body) @def.enum @expr.class
((enum_specifier body: (_)) @def (#not-match? @def "^enum\\s+(class|struct)\\b") (#set! transparent))
(enumerator name: (_) @name) @def.variant
((field_declaration type: [(struct_specifier !name) (union_specifier !name)] @def !declarator)
 (#set! transparent))

(type_definition type: (_) @type declarator: (_) @name @def.type) @extent
(type_definition
  declarator: [(function_declarator declarator: (_) @name parameters: (_) @type)
               (pointer_declarator (function_declarator declarator: (_) @name parameters: (_) @type))] @def)
(type_definition type: (_ body: (_)) @def) @extent
(type_definition type: (_ !name body: (_)) @def . declarator: (type_identifier) @name)
((type_definition type: (_ !name body: (_)) . declarator: (type_identifier) @def) (#set! hidden))
((type_definition type: (_ name: (_) @_tag body: (_)) declarator: (type_identifier) @def)
 (#eq? @_tag @def)
 (#set! hidden))

; Variables. One declaration can have several declarators, so each of these is the definition.

[(compound_statement) (for_statement)] @scope

(declaration type: (_) @type declarator: (_) @pattern @def.variable) @extent
(field_declaration type: (_) @type declarator: (_) @pattern @def.field) @extent
(init_declarator value: (_) @value) @def
(declaration
  (type_qualifier ["const" "constexpr"])
  declarator: (init_declarator declarator: [(identifier) (array_declarator)]) @def.constant)

((_ (storage_class_specifier "static") declarator: (_) @def) @def (#set! static) (#set! internal))
((_ (storage_class_specifier "extern") declarator: [(identifier) (pointer_declarator) (array_declarator)] @def)
 (#set! declaration))

; A pointer has the type that it points to, but not the operators of that type.
([(pointer_declarator) (array_declarator)] @def (#set! pointer))
((_ declarator: [(pointer_declarator) (array_declarator)]) @def (#set! pointer))
((parameter_list
   (_ declarator: [(pointer_declarator) (array_declarator) (abstract_pointer_declarator)]) @def.parameter)
 (#set! pointer))

; The type that is written before a function pointer is that of its result.
(function_declarator declarator: (parenthesized_declarator) parameters: (_) @type) @def
(init_declarator declarator: (function_declarator parameters: (_) @type)) @def
(parameter_declaration declarator: (function_declarator declarator: (_) @pattern parameters: (_) @type))
  @def.parameter

(assignment_expression left: (_) @pattern) @assign
(update_expression argument: (_) @pattern) @assign

; Macros. Only the files that include one see it, and its body is read as code.

([(preproc_def name: (_) @name) (preproc_function_def name: (_) @name)] @def.macro (#set! private))
(preproc_params (identifier) @name @def.parameter)
((preproc_params "..." @def.parameter) (#set! variadic))
(preproc_function_def value: (_) @inject @body)
((preproc_def) @def (#set! forward))
((preproc_def value: (_) @value @expr.name) @def (#match? @value "^[A-Za-z_]\\w*$"))
((preproc_def value: (_) @inject) (#match? @inject "[A-Za-z_]\\w*\\s*\\("))

"comment" @comment
(attribute_declaration (attribute name: (_) @name)) @decorator
(_ (attribute_specifier (argument_list [(identifier) @name (call_expression function: (_) @name)])) @decorator
   type: (_))
