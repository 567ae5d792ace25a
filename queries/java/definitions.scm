; Types

(class_declaration name: (_) @name body: (_) @body) @def.class
(record_declaration name: (_) @name body: (_) @body) @def.class
(interface_declaration name: (_) @name body: (_) @body) @def.interface
(annotation_type_declaration name: (_) @name body: (_) @body) @def.interface
(enum_declaration "enum" @base name: (_) @name body: (_) @body) @def.enum
(enum_constant name: (_) @name body: (_)? @body) @def.variant

(class_declaration superclass: (_) @bases) @def
[(class_declaration interfaces: (_ (type_list) @bases))
 (record_declaration interfaces: (_ (type_list) @bases))
 (enum_declaration interfaces: (_ (type_list) @bases))
 (interface_declaration (extends_interfaces (type_list) @bases))] @def

; An enum extends `Enum<itself>` without saying so. Its keyword and its body stand for the two types.
((enum_declaration "enum" @expr.generic body: (_) @argument @expr.this) (#set! type "Enum"))

(type_parameter (type_identifier) @name (type_bound)? @bases) @def.type_parameter

; Methods

(method_declaration type: (_) @type name: (_) @name body: (_)? @body) @def.method
; An interface may repeat a method of `Object`, but that is not the one which a lambda implements.
((method_declaration name: (_) @_name !body) @def
 (#not-any-of? @_name "equals" "hashCode" "toString")
 (#set! abstract))
(annotation_type_element_declaration type: (_) @type name: (_) @name) @def.method
(constructor_declaration name: (_) @name body: (_) @body) @def.constructor
(compact_constructor_declaration name: (_) @name body: (_) @body) @def.constructor
((constructor_declaration body: (_ (explicit_constructor_invocation))) @def (#set! delegating))

(return_statement (expression) @value) @return
(lambda_expression body: (expression) @return)

; A record's header is a constructor, and each component is a field with an accessor. The accessor
; gives way to one that is written out.

((record_declaration parameters: (_) @def.constructor) (#set! name "new") (#set! hidden))
((record_declaration parameters: (_ (formal_parameter type: (_) @type name: (_) @name) @def.field))
 (#set! member)
 (#set! private))
((record_declaration parameters: (_ (formal_parameter type: (_) @type name: (_) @name @def.method) @extent))
 (#set! member)
 (#set! declaration)
 (#set! exported))
((record_declaration
   parameters: (_ (spread_parameter (_unannotated_type) @type (variable_declarator name: (_) @name @def.method)) @extent))
 (#set! type "Array")
 (#set! member)
 (#set! declaration)
 (#set! exported))

; Parameters

(formal_parameter type: (_) @type name: (_) @name) @def.parameter
((spread_parameter (_unannotated_type) @type (variable_declarator name: (_) @name)) @def.parameter
 (#set! variadic)
 (#set! type "Array"))
(inferred_parameters (identifier) @name @def.parameter)
(lambda_expression parameters: (identifier) @name @def.parameter)

; Fields and variables

(field_declaration
  type: (_) @type
  declarator: (_ name: (_) @name value: (_)? @value) @def.field) @extent
(constant_declaration
  type: (_) @type
  declarator: (_ name: (_) @name value: (_)? @value) @def.constant) @extent
((field_declaration (modifiers) @_modifiers declarator: (_) @def.constant)
 (#match? @_modifiers "static\\s+final|final\\s+static"))

[(block) (constructor_body) (switch_block) (switch_rule) (for_statement) (enhanced_for_statement)
 (catch_clause) (try_with_resources_statement)] @scope

(local_variable_declaration
  type: (_) @type
  declarator: (_ name: (_) @name value: (_)? @value) @def.variable)
(resource type: (_) @type name: (_) @name value: (_) @value) @def.variable
(catch_formal_parameter (catch_type) @type name: (_) @name) @def.variable
((enhanced_for_statement type: (_) @type name: (_) @name @def.variable value: (_) @value)
 (#set! via "iterator next"))

; `int a[]` is an array too.
([(variable_declarator dimensions: (_)) @def (formal_parameter dimensions: (_)) @def.parameter]
 (#set! type "Array"))

(instanceof_expression right: (_) @type name: (_) @name @def.variable)
(type_pattern (_) @type . (identifier) @name) @def.variable
(record_pattern_component (_) @type . (identifier) @name) @def.variable

(assignment_expression left: [(identifier) (field_access)] @pattern right: (_) @value) @assign
(update_expression [(identifier) (field_access)] @pattern) @assign

; Modifiers

["line_comment" "block_comment"] @comment

([(class_declaration (modifiers ["public" "protected"])) @def
  (interface_declaration (modifiers ["public" "protected"])) @def
  (enum_declaration (modifiers ["public" "protected"])) @def
  (record_declaration (modifiers ["public" "protected"])) @def
  (annotation_type_declaration (modifiers ["public" "protected"])) @def
  (method_declaration (modifiers ["public" "protected"])) @def
  (constructor_declaration (modifiers ["public" "protected"])) @def
  (compact_constructor_declaration (modifiers ["public" "protected"])) @def
  (field_declaration (modifiers ["public" "protected"]) declarator: (_) @def)]
 (#set! exported))
([(method_declaration (modifiers "private")) @def
  (field_declaration (modifiers "private") declarator: (_) @def)]
 (#set! private))
((method_declaration (modifiers "static")) @def (#set! static))

[(marker_annotation) (annotation)] @decorator
([(marker_annotation name: (_) @_name) (annotation name: (_) @_name)] @decorator
 (#match? @_name "(^|\\.)((Parameterized|Repeated)?Test|TestFactory|TestTemplate)$")
 (#set! test))
([(marker_annotation name: (_) @_name) (annotation name: (_) @_name)] @decorator
 (#match? @_name "^(lombok\\.[\\w.]*)?(Accessors|(All|No|Required)ArgsConstructor|(Super)?Builder|Data|Getter|Setter|Value|With)$")
 (#set! lombok))
