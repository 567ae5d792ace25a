; Declarations, parameters and variables.

; The package's name and the build constraint decide which of a folder's files belong together.
((package_clause (_) @name) @def.namespace (#set! hidden) (#set! outward) (#set! file_doc))
((source_file "comment" @name @def.key) (#match? @name "^//(go:| \\+)build ") (#set! hidden))

("comment" @comment (#not-match? @comment "^//(go:|export )"))
; A directive may stand between a definition and its comment.
("comment" @decorator (#match? @decorator "^//(go:(no|embed|linkname|fix|wasmexport|export)|export )"))

; Functions. `void` keeps a method without a result from matching an interface's that has one.

(function_declaration name: (_) @name result: (_)? @type body: (_)? @body) @def.function
(method_declaration
  receiver: (_ (parameter_declaration type: (_) @owner))
  name: (_) @name result: (_)? @type body: (_)? @body) @def.method
(method_elem name: (_) @name result: (_)? @type) @def.method
([(method_declaration !result) (method_elem !result)] @def (#set! type "void"))
((function_declaration name: (_) @_name parameters: (_) @_parameters) @def
 (#match? @_name "^(Test|Benchmark|Fuzz)")
 (#match? @_parameters "\\*testing\\.[TBFM]\\)$")
 (#set! test))

; Types. `type A B` has the fields of `B` and is indexed or called like it, so `B` is its base.

(type_spec name: (_) @name type: (struct_type (_) @body) @value) @def.class
(type_spec name: (_) @name type: (interface_type "{" @body) @value) @def.interface
(type_spec
  name: (_) @name
  type: [(type_identifier) (qualified_type) (generic_type) (pointer_type) (slice_type) (array_type) (map_type)
         (channel_type) (function_type) (parenthesized_type)] @base) @def.class
(type_alias name: (_) @name type: (_) @type) @def.type

; An interface without a name is implemented like any other.
[(type_assertion_expression (interface_type (method_elem)) @def.interface)
 (type_case (interface_type (method_elem)) @def.interface)
 (parameter_declaration (interface_type (method_elem)) @def.interface)
 (field_declaration (interface_type (method_elem)) @def.interface)
 (type_constraint (interface_type (method_elem)) @def.interface)
 (var_spec (interface_type (method_elem)) @def.interface)]

((field_declaration name: (_) @name @def.field type: (_) @type) @extent (#not-eq? @name "_"))
; The fields of a struct without a name are symbols where it is the type of a field or a variable.
([(field_declaration type: (struct_type) @expr.object) (var_spec type: (struct_type) @expr.object)]
 (#set! type_only))
; What is embedded is a base, and also a field by the name of its type.
((field_declaration
   !name
   type: [(type_identifier) @name
          (qualified_type name: (_) @name)
          (generic_type type: [(type_identifier) @name (qualified_type name: (_) @name)])] @type) @def.field
 (#set! hidden))

(type_parameter_declaration name: (_) @name @def.type_parameter type: (_) @type)
(method_declaration
  receiver: (_ (parameter_declaration
    type: [(generic_type (type_arguments (_) @name @def.type_parameter))
           (pointer_type (generic_type (type_arguments (_) @name @def.type_parameter)))])))

; Parameters. Those in a function's type declare nothing, and named results are plain variables.

((method_declaration receiver: (_ (parameter_declaration name: (_)? @name type: (_) @type) @def.parameter))
 (#set! receiver))
[(function_declaration parameters: (_ (parameter_declaration name: (_) @name @def.parameter type: (_) @type)))
 (method_declaration parameters: (_ (parameter_declaration name: (_) @name @def.parameter type: (_) @type)))
 (method_elem parameters: (_ (parameter_declaration name: (_) @name @def.parameter type: (_) @type)))
 (func_literal parameters: (_ (parameter_declaration name: (_) @name @def.parameter type: (_) @type)))
 (function_declaration parameters: (_ (parameter_declaration !name type: (_) @type) @def.parameter))
 (method_declaration parameters: (_ (parameter_declaration !name type: (_) @type) @def.parameter))
 (method_elem parameters: (_ (parameter_declaration !name type: (_) @type) @def.parameter))]
([(function_declaration
    parameters: (_ (variadic_parameter_declaration name: (_)? @name type: (_) @type) @def.parameter))
  (method_declaration
    parameters: (_ (variadic_parameter_declaration name: (_)? @name type: (_) @type) @def.parameter))
  (method_elem
    parameters: (_ (variadic_parameter_declaration name: (_)? @name type: (_) @type) @def.parameter))
  (func_literal
    parameters: (_ (variadic_parameter_declaration name: (_)? @name type: (_) @type) @def.parameter))]
 (#set! variadic)
 (#set! type "slice"))
; The parser is shown the type parameters of a method among its parameters, with a comma for their `]`.
((method_declaration
   parameters: (_ (parameter_declaration name: (_) @name @def.type_parameter type: (_) @type) "," @_bracket))
 (#eq? @_bracket "]"))
[(function_declaration result: (parameter_list (_ name: (_) @name @def.variable type: (_) @type)))
 (method_declaration result: (parameter_list (_ name: (_) @name @def.variable type: (_) @type)))
 (func_literal result: (parameter_list (_ name: (_) @name @def.variable type: (_) @type)))]

; Variables. No node holds just the names of `var a, b = f()`, so the whole line is the pattern.

(var_spec type: (_)? @type value: (_)? @value) @pattern @def.variable
(const_spec type: (_)? @type value: (_)? @value) @pattern @def.constant
[(var_spec name: (_) @argument) (const_spec (identifier) @argument)] @expr.either
[(var_spec name: (_) @argument !type) (const_spec (identifier) @argument !type)] @expr.tuple
[(var_spec . name: (_) @value . value: (_)) (const_spec . name: (_) @value . value: (_))] @expr.same

; The constants after one with `iota` repeat its type.
(const_declaration
  (const_spec type: (_) @type value: (_ [(iota) (binary_expression (iota))]))
  (const_spec !value) @def)

(source_file
  (var_declaration
    (var_spec . name: (_) @name . value: (_ . (func_literal body: (_) @body) @value .)) @def.function))

; Unless they are in brackets, their comment stands above the keyword.
([(var_declaration (var_spec) @def) (const_declaration . (const_spec) @def) (type_declaration . (_) @def)]
 @extent
 (#not-match? @extent "^\\w+\\s*\\("))

[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
 (expression_case) (type_case) (default_case) (communication_case)] @scope

(short_var_declaration left: (_) @pattern right: (_) @value) @def.variable
(receive_statement left: (_) @pattern ":=" right: (_) @value) @def.variable
((range_clause left: (_ . (_) .) @pattern ":=" right: (_) @value) @def.variable (#set! via "_key?"))
((range_clause left: (_ ",") @pattern ":=" right: (_) @value) @def.variable (#set! via "_entry?"))

; In a type switch, a case that lists one type gives the variable that type.
(type_switch_statement alias: (_) @name @def.variable value: (_) @value)
((type_switch_statement alias: (_) @name (type_case . type: (_) @type . ":") @def.variable)
 (#not-eq? @type "nil"))

(assignment_statement left: (_) @pattern) @assign
[(inc_statement (_) @pattern) (dec_statement (_) @pattern)] @assign
