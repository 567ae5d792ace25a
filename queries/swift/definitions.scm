; Types, functions, parameters and variables.

(class_declaration declaration_kind: ["class" "struct" "actor"] name: (_) @name body: (_) @body) @def.class
(class_declaration declaration_kind: "enum" name: (_) @name body: (_) @body) @def.enum
(class_declaration declaration_kind: "extension" name: (_) @owner) @def.extension
(protocol_declaration name: (_) @name body: (_) @body) @def.interface
[(class_declaration (inheritance_specifier inherits_from: (_) @base))
 (protocol_declaration (inheritance_specifier inherits_from: (_) @base))] @def
(typealias_declaration (type_identifier) @name "=" . (_) @type) @def.type

(enum_entry name: (_) @name @def.variant !data_contents) @extent
(enum_entry "case" . (simple_identifier) @name . (enum_type_parameters) .) @def.variant
[(enum_entry (simple_identifier) @name @def.variant ",") (enum_entry "," (simple_identifier) @name @def.variant)]
(enum_entry "case" . (simple_identifier) . (enum_type_parameters
  [(user_type) (optional_type) (array_type) (dictionary_type) (function_type) (tuple_type) (existential_type)]
  @type @def.parameter) .)
(enum_type_parameters (simple_identifier) @ignore)

[(type_parameter . (type_identifier) @name (user_type)? @base)
 (associatedtype_declaration (type_identifier) @name (user_type)? @base)] @def.type_parameter
(_ "func"
  (type_constraints (_ (inheritance_constraint (identifier . (_) @name .) (_) @base .) @def.type_parameter)))

; These start from a keyword, because a pattern that names `function_declaration` is slow to compile.
(_ "func" . _ @name body: (_)? @body) @def.function
((_ "func" . _ @name) @def (#match? @name "^[-+*/%<>=!&|^~?.]+$"))
(init_declaration "init" @name body: (_)? @body) @def.constructor
((init_declaration body: (_) @_body) @def (#match? @_body "\\b(super|self)\\.init\\(") (#set! delegating))
(deinit_declaration "deinit" @name body: (_) @body) @def.method
(subscript_declaration "subscript" @name (computed_property) @body) @def.method
(_ "->" . (_) @type) @def

([(property_declaration name: (_) @name (type_annotation (_) @type .) computed_value: (_) @body)
  (protocol_property_declaration name: (_ (simple_identifier) @name)
    (type_annotation (_) @type .))] @def.function
 (#set! property))

; Parameters. One with a label goes by that label at a call, and by its name within.

(parameter . (simple_identifier) @name (_) @type .) @def.parameter
(parameter external_name: (_) @within) @def.parameter
(parameter external_name: (_) name: (simple_identifier) @name @def.variable (_) @type .)
; That of a subscript has no label unless one is written.
((subscript_declaration (parameter !external_name) @def.parameter) (#set! name "_"))
(subscript_declaration (parameter !external_name . (simple_identifier) @name @def.variable (_) @type .))
((parameter "...") @def.parameter (#set! variadic) (#set! type "Array"))
((parameter external_name: (_) name: (simple_identifier) @def "...") (#set! type "Array"))
((parameter) @def.parameter . "=" . (_) @value)

; The stored properties of a struct are the parameters of the initializer that it is given.
(class_declaration
  declaration_kind: "struct"
  body: (_ (property_declaration
    name: (_) @name . (type_annotation (_) @type .) !computed_value) @def.parameter))

(lambda_parameter name: (simple_identifier) @name) @def.parameter
(lambda_parameter ":" (_) @type .) @def.parameter
((lambda_literal "{" @def.parameter !type) (#set! name "$0") (#set! optional))
((lambda_literal !type "}" @def.parameter) (#set! name "$1") (#set! optional))
(capture_list_item name: (simple_identifier) @name value: (_) @value) @def.variable

; Variables

[(if_statement) (while_statement) (for_statement) (do_statement) (catch_block) (switch_entry)] @scope

(switch_statement expr: (_) @value (switch_entry (switch_pattern (pattern) @pattern @def.variable)))
[(if_statement (pattern) @pattern @def.variable)
 (guard_statement (pattern) @pattern @def.variable)
 (catch_block (pattern) @pattern @def.variable)]
(property_declaration name: (_) @pattern @name @def.variable !computed_value) @extent
(property_declaration name: (_) @def . (type_annotation (_) @type .))
(property_declaration name: (_) @def . (type_annotation)? . value: (_) @value)
((for_statement item: (_) @pattern @def.variable collection: (_) @value) (#set! via "makeIterator? next"))

; `if let x = y`. The short `if let x` keeps the type of `x`, so it needs no definition.
((value_binding_pattern)
 . (simple_identifier) @name @def.variable . (type_annotation (_) @type .)? . "=" . (_) @value)

((catch_block . (catch_keyword) @def.variable) (#set! name "error"))
(property_declaration (type_annotation (_) @type .) (computed_property (computed_setter) @def.variable)
  (#set! name "newValue"))

(assignment target: (_ (_) @pattern) result: (_) @value) @assign
(control_transfer_statement "return" result: (_) @value) @return
[(lambda_literal (statements . (_) @return .))
 (function_body (statements . (_) @return .))
 (computed_property (statements . (_) @return .))]

; Modifiers, comments and attributes

([(_ (modifiers (visibility_modifier) @_visibility)) @def
  (_ (modifiers (visibility_modifier) @_visibility) name: (pattern) @def)]
 (#any-of? @_visibility "public" "open")
 (#set! exported))
([(_ (modifiers (visibility_modifier) @_visibility)) @def
  (_ (modifiers (visibility_modifier) @_visibility) name: (pattern) @def)]
 (#any-of? @_visibility "private" "fileprivate")
 (#set! private))
((_ (modifiers (property_modifier "static"))) @def (#set! static))
((_ "func" . (simple_identifier) @_name) @def (#match? @_name "^test[A-Z]") (#set! test))

["comment" "multiline_comment"] @comment
(modifiers (attribute) @decorator)
(attribute (simple_identifier) @ignore)
((modifiers (attribute . (user_type) @_name) @decorator) (#any-of? @_name "Test" "Suite") (#set! test))
