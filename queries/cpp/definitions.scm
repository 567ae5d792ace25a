; What C++ adds to the definitions of C.

[(reference_declarator (_) @value) (variadic_declarator (_) @value)] @expr.same
(reference_declarator (field_identifier) @expr.name)
(structured_binding_declarator) @arguments @expr.tuple

; Namespaces and classes

(namespace_definition name: (_)? @name body: (_) @body) @def.namespace
((namespace_definition "inline") @def (#set! transparent))
((namespace_definition !name) @def (#set! transparent) (#set! private))
((namespace_definition !name body: (_ [(function_definition) (class_specifier) (struct_specifier)] @def))
 (#set! private))

(class_specifier name: (_)? @name body: (_) @body) @def.class @expr.class
[(class_specifier (base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base))
 (struct_specifier (base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base))] @def
(alias_declaration name: (_) @name type: (_) @type) @def.type
(concept_definition name: (_) @name) @def.type

; Functions and methods

(function_definition
  declarator: [(reference_declarator (function_declarator declarator: (_) @name))
               (pointer_declarator (reference_declarator (function_declarator declarator: (_) @name)))
               (operator_cast type: (_) @type) @name]) @def.function
(function_definition declarator: (qualified_identifier) @name) @def.function
((declaration
   type: (_) @type
   declarator: [(reference_declarator (function_declarator declarator: (_) @name))
                (pointer_declarator (reference_declarator (function_declarator declarator: (_) @name)))])
 @def.function
 (#set! declaration))
((field_declaration
   type: (_) @type
   declarator: [(function_declarator declarator: (_) @name)
                (reference_declarator (function_declarator declarator: (_) @name))
                (pointer_declarator declarator: [(function_declarator declarator: (_) @name)
                                                 (_ (function_declarator declarator: (_) @name))])])
 @def.function
 (#not-match? @name "^\\([^*]*\\*")
 (#set! declaration))
((declaration !type declarator: (function_declarator declarator: (_) @name)) @def.function (#set! declaration))

([(function_definition !type declarator: (function_declarator declarator: (_) @_name))
  (declaration !type declarator: (function_declarator declarator: (_) @_name))] @def.constructor
 (#not-match? @_name "~"))

; In an initialiser list, a capitalised name is taken for a class.
((function_definition (field_initializer_list (field_initializer . (_) @_class))) @def
 (#match? @_class "^[A-Z]\\w*[a-z0-9]$|[:<]")
 (#set! delegating))

; A macro before a constructor reads as its result.
((_ declarator: (function_declarator (qualified_identifier scope: (_) @_class name: (_) @_name))
    body: (_)) @def.constructor
 (#eq? @_class @_name))

(_ declarator: (function_declarator (trailing_return_type (_) @type))) @def
((_ "virtual") @def (#set! virtual))
((_ declarator: (function_declarator (virtual_specifier))) @def (#set! virtual))
((_ declarator: (function_declarator (type_qualifier))) @def (#set! read_only))
((_ declarator: [(pointer_declarator (function_declarator (type_qualifier)))
                 (reference_declarator (function_declarator (type_qualifier)))]) @def
 (#set! read_only))

; A friend is no member. One that is defined in the class is found from anywhere, by its arguments.
((friend_declaration (declaration) @def) (#set! name ""))
((friend_declaration (function_definition) @def) (#set! global))

; A macro before a block looks like a constructor. In a function it is a loop; a test is known by its
; whole heading, and sees the members of its fixture.
((compound_statement (function_definition !type) @def) (#set! name ""))
((function_definition !type declarator: (function_declarator declarator: (identifier) @_macro) @name) @def.function
 (#match? @_macro "^[A-Z_]*TEST[A-Z_]*$")
 (#set! test))
((_ declarator: (function_declarator
      declarator: (identifier) @_macro
      parameters: (parameter_list . (_) @owner))) @def
 (#match? @_macro "^[A-Z_]*(TEST_[FP]|TYPED_TEST|TEST_FIXTURE[A-Z_]*|TEST_CASE_METHOD)$"))
([(translation_unit (expression_statement (call_expression) @name) . (compound_statement) @def.function)
  (declaration_list (expression_statement (call_expression) @name) . (compound_statement) @def.function)]
 (#match? @name "^[A-Z_]*(TEST|SCENARIO)")
 (#set! test))

; Parameters

(parameter_list
  (optional_parameter_declaration type: (_) @type declarator: (_)? @pattern default_value: (_) @value)
  @def.parameter)
((parameter_list (variadic_parameter_declaration declarator: (_) @pattern) @def.parameter) (#set! variadic))
((parameter_list (_ (type_qualifier "const")) @def.parameter) (#set! read_only))
((parameter_list
   (_ declarator: [(reference_declarator "&&") (abstract_reference_declarator "&&")]) @def.parameter)
 (#set! moved))
((parameter_list . (parameter_declaration) @def.parameter) @_all (#match? @_all "^\\((\\s|//.*\\n)*this\\s") (#set! receiver))
(type_descriptor declarator: (abstract_function_declarator) @scope)

(template_declaration
  parameters: (template_parameter_list
    [(type_parameter_declaration (type_identifier)? @name)
     (variadic_type_parameter_declaration (type_identifier)? @name)
     (optional_type_parameter_declaration name: (_)? @name)
     (template_template_parameter_declaration (type_parameter_declaration (type_identifier) @name))
     (parameter_declaration declarator: (identifier) @name)
     (optional_parameter_declaration declarator: (identifier) @name)] @def.type_parameter)
  [(function_definition) (declaration) (class_specifier body: (_)) (struct_specifier body: (_))
   (union_specifier body: (_)) (alias_declaration) (concept_definition)] @within)
(optional_type_parameter_declaration default_type: (_) @value) @def
((template_parameter_list [(parameter_declaration) (optional_parameter_declaration)] @def) (#set! read_only))
; These need no argument.
((template_parameter_list
   [(optional_type_parameter_declaration) (optional_parameter_declaration)
    (variadic_type_parameter_declaration) (template_template_parameter_declaration)] @def)
 (#set! optional))
; Nor does the length of an array, which no written type shows.
((template_declaration
   parameters: (template_parameter_list (parameter_declaration) @def)
   (_ declarator: (_ (parameter_list) @_parameters)))
 (#match? @_parameters "\\[")
 (#set! optional))
((template_declaration parameters: (_) @_parameters [(function_definition) (declaration)] @def)
 (#match? @_parameters "(?i)enable_?if")
 (#set! constrained))
((template_declaration (requires_clause) [(function_definition) (declaration)] @def) (#set! constrained))
(template_declaration (_) @def .) @extent
; No definition takes the parameters of these, which must not be seen by what follows.
(template_declaration (declaration declarator: (init_declarator))) @scope

; Variables

[(if_statement condition: (condition_clause [(declaration) (init_statement)]))
 (for_range_loop) (catch_clause)] @scope

(declaration declarator: (_) @def value: (_) @value)
((for_range_loop type: (_) @type declarator: (_) @pattern @def.variable right: (_) @value body: (_) @within)
 (#set! via "begin? operator*?"))
(lambda_capture_initializer left: (_) @name right: (_) @value) @def.variable
(_ (storage_class_specifier "static") (type_qualifier) declarator: (field_identifier) @def.constant)
((_ (type_qualifier "const") declarator: (_) @def) (#set! read_only))

; In a block, `Lock lock(mutex);` is a variable, though it reads as a prototype.
[(compound_statement
   (declaration
     type: [(type_identifier) (qualified_identifier) (template_type)]
     declarator: (function_declarator declarator: (identifier) @pattern parameters: (_) @scope)) @def.variable)
 (case_statement
   (declaration declarator: (function_declarator declarator: (identifier) @pattern parameters: (_) @scope))
   @def.variable)]

((field_initializer . (field_identifier) @pattern) @assign (#not-match? @pattern "^[A-Z]\\w*[a-z0-9]$"))
(return_statement (_) @value) @return
