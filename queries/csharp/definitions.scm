; Types, members, parameters and variables.

(namespace_declaration name: (_) @name body: (_) @body) @def.namespace
((file_scoped_namespace_declaration name: (_) @name ";" @body) @def.namespace (#set! rest_of_file))

[(class_declaration name: (_) @name body: (_)? @body)
 (struct_declaration name: (_) @name body: (_)? @body)
 (record_declaration name: (_) @name body: (_)? @body)] @def.class
(interface_declaration name: (_) @name body: (_)? @body) @def.interface
(enum_declaration name: (_) @name body: (_)? @body) @def.enum
(enum_member_declaration name: (_) @name) @def.variant

[(class_declaration (base_list) @bases)
 (struct_declaration (base_list) @bases)
 (record_declaration (base_list) @bases)
 (interface_declaration (base_list) @bases)] @def
(record_declaration (base_list (primary_constructor_base_type type: (_) @base))) @def
(enum_declaration "enum" @base) @def

; A delegate is a class whose `Invoke` has its parameters.
(delegate_declaration name: (_) @name) @def.class
((delegate_declaration type: (_) @type parameters: (_) @def.method) (#set! name "Invoke") (#set! hidden))

(type_parameter name: (_) @name) @def.type_parameter
(type_parameter_constraints_clause
  (identifier) @name
  (type_parameter_constraint type: (_) @base)) @def.type_parameter

; Methods

(method_declaration returns: (_) @type name: (_) @name body: (_)? @body) @def.method
(local_function_statement type: (_) @type name: (_) @name body: (_)? @body) @def.function
(constructor_declaration name: (_) @name body: (_)? @body) @def.constructor
((constructor_declaration (constructor_initializer)) @def (#set! delegating))
((destructor_declaration name: (_) @name body: (_)? @body) @def.method (#set! name "Finalize"))
((operator_declaration type: (_) @type operator: _ @name body: (_)? @body) @def.method (#set! unlisted))
(conversion_operator_declaration ["implicit" "explicit"] @name type: (_) @type body: (_)? @body) @def.method
((indexer_declaration
   type: (_) @type "this" @name [(accessor_list) (arrow_expression_clause)] @body) @def.method
 (#set! name "this[]"))

((method_declaration parameters: (_ . (parameter (modifier) @_this type: (_) @owner))) @def
 (#eq? @_this "this")
 (#set! extension))
(extension_declaration (receiver_parameter type: (_) @owner)) @def.extension
(receiver_parameter type: (_) @type name: (_) @name) @def.parameter

((method_declaration (modifier "partial") !body) @def (#set! declaration))
; Only a call through the interface reaches an explicit implementation.
((_ (explicit_interface_specifier (_) @base)) @def (#set! unlisted))

; A property is a field, unless it has code or can be overridden.

(property_declaration type: (_) @type name: (_) @name accessors: (_) @body value: (_)? @value
  (#not-match? @body "=>|.\\s*\\{")) @def.field
([(property_declaration type: (_) @type name: (_) @name value: (arrow_expression_clause) @body)
  (property_declaration type: (_) @type name: (_) @name accessors: (_ (accessor_declaration body: (_))) @body)
  (event_declaration type: (_) @type name: (_) @name accessors: (_) @body)] @def.method
 (#set! property))
((property_declaration (modifier ["abstract" "virtual" "override"]) !value) @def.method (#set! property))
((interface_declaration body: (_ (property_declaration) @def.method)) (#set! property))

([(property_declaration type: (_) @type accessors: (_ (accessor_declaration body: (_)) @def.variable))
  (indexer_declaration type: (_) @type accessors: (_ (accessor_declaration body: (_)) @def.variable))
  (event_declaration type: (_) @type accessors: (_ (accessor_declaration body: (_)) @def.variable))]
 (#set! name "value"))

; Variables

[(block) (for_statement) (foreach_statement) (using_statement) (fixed_statement) (catch_clause)
 (switch_body) (switch_expression_arm) (query_expression)] @scope

(variable_declaration type: (_) @type (variable_declarator name: (_) @name ("=" . [(_) "this"] @value)?) @def.variable)
[(catch_declaration type: (_) @type name: (_) @name)
 (declaration_pattern type: (_) @type name: (_) @name)
 (recursive_pattern type: (_)? @type name: (_) @name)
 (list_pattern name: (_) @name)
 (join_into_clause name: (_) @name)
 (let_clause name: (_) @name "=" . [(_) "this"] @value)] @def.variable
(argument "out" (declaration_expression type: (implicit_type) @value name: (_) @name) @def.variable)
((declaration_expression type: (_) @type name: (_) @name) @def.variable (#not-eq? @type "var"))
(query_expression name: (_) @name @def.variable)

(is_pattern_expression
  expression: _ @value
  pattern: [(declaration_pattern type: (implicit_type)) (recursive_pattern !type)] @def)
(subpattern . (identifier) @value . (declaration_pattern type: (implicit_type)) @def)
(declaration_pattern (parenthesized_variable_designation) @pattern) @def.variable

([(foreach_statement type: (_)? @type left: (_) @pattern @def.variable right: _ @value body: (_) @within)
  (from_clause type: (_)? @type name: (_) @name @def.variable "in" . [(_) "this"] @value)
  (join_clause type: (_)? @type name: (_) @name @def.variable "in" . [(_) "this"] @value)]
 (#set! via "GetEnumerator? GetAsyncEnumerator? Current"))

; `var (a, b) = pair` and `(var a, B b) = pair`.
(assignment_expression left: (declaration_expression) @pattern right: _ @value) @def.variable
(assignment_expression
  left: (tuple_expression (argument (declaration_expression))) @pattern
  right: _ @value) @def.variable

; What top-level statements declare is local to their file.
((global_statement
   [(local_function_statement) @def (local_declaration_statement (_ (variable_declarator) @def))])
 (#set! private))

(assignment_expression left: (_) @pattern right: _ @value) @assign
(with_initializer . (identifier) @pattern) @assign
[(postfix_unary_expression (_) @pattern ["++" "--"]) (prefix_unary_expression ["++" "--"] (_) @pattern)] @assign
[(return_statement [(_) "this"] @value) (arrow_expression_clause "=>" . [(_) "this"] @value)] @return
(lambda_expression body: _ @return)

; Fields and modifiers

[(field_declaration (variable_declaration (variable_declarator) @def.field))
 (event_field_declaration (variable_declaration (variable_declarator) @def.field))] @extent
(field_declaration (modifier "const") (variable_declaration (variable_declarator) @def.constant))
((field_declaration (modifier ["public" "protected"]) (variable_declaration (variable_declarator) @def))
 (#set! exported))
((event_field_declaration (modifier ["public" "protected"]) (variable_declaration (variable_declarator) @def))
 (#set! exported))

((_ (modifier ["public" "protected"])) @def (#set! exported))
((_ (modifier ["private" "file"])) @def (#set! private))
((method_declaration (modifier "static")) @def (#set! static))
((_ (modifier ["abstract" "virtual" "override"])) @def (#set! virtual))
((property_declaration (modifier "abstract")) @def (#set! abstract))
((_ (modifier "partial")) @def (#set! partial))

; Comments and attributes

["comment" "documentation_comment"] @comment
(attribute_list (attribute name: (_) @name)) @decorator
((attribute_list (attribute name: (_) @_name)) @decorator
 (#match? @_name "(Fact|Theory|\\bTest(Case|CaseSource|Class|Fixture)?|TestMethod)(Attribute)?$")
 (#set! test))

; Parameters. Those of a record are its properties too.

[(class_declaration (parameter_list (parameter type: (_) @type name: (_) @name) @def.parameter))
 (struct_declaration (parameter_list (parameter type: (_) @type name: (_) @name) @def.parameter))]
(_ parameters: (_ (parameter type: (_)? @type name: (_) @name ("=" . [(_) "this"] @value)?) @def.parameter))
((parameter (modifier) @_this) @def.parameter (#eq? @_this "this") (#set! receiver))
([(parameter_list type: (_) @type . name: (_) @name @def.parameter)
  (bracketed_parameter_list type: (_) @type . name: (_) @name @def.parameter)]
 (#set! variadic))
(implicit_parameter) @name @def.parameter

((record_declaration (parameter_list (parameter type: (_) @type name: (_) @name @def.parameter) @def.field))
 (#set! exported)
 (#set! positional))
