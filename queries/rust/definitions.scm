; Items, parameters and variables.

(mod_item name: (_) @name body: (_) @body) @def.module
(struct_item name: (_) @name body: (field_declaration_list)? @body) @def.class
(union_item name: (_) @name body: (_) @body) @def.class
(enum_item name: (_) @name body: (_) @body) @def.enum
(enum_variant name: (_) @name) @def.variant
(trait_item name: (_) @name bounds: (_)? @bases body: (_) @body) @def.interface
(impl_item trait: (_)? @base type: (_) @owner) @def.extension
(type_item name: (_) @name type: (_) @type) @def.type
(function_item name: (_) @name return_type: (_)? @type body: (_) @body) @def.function
(function_signature_item name: (_) @name return_type: (_)? @type) @def.function
((macro_definition name: (_) @name) @def.macro (#set! global))
(macro_rule) @ignore

(field_declaration name: (_) @name type: (_) @type) @def.field
(ordered_field_declaration_list type: (_) @type @def.parameter)
((const_item name: (_) @name type: (_) @type value: (_)? @value) @def.constant (#set! hoisted))
((static_item name: (_) @name type: (_) @type value: (_)? @value) @def.variable (#set! hoisted))

((_ (visibility_modifier) @_visibility) @def (#eq? @_visibility "pub") (#set! exported))
[(visibility_modifier) (lifetime) (label)] @ignore

; An associated type is one more parameter of its trait, which each `impl` fills in.
(type_parameter name: (_) @name bounds: (_)? @bases default_type: (_)? @value) @def.type_parameter
(where_predicate left: (type_identifier) @name bounds: (_) @bases (#not-eq? @name "Self")) @def.type_parameter
(associated_type name: (_) @name bounds: (_)? @bases) @def.type_parameter

; Comments and attributes

(["line_comment" "block_comment"] @comment (#match? @comment "^(///([^/]|$)|/\\*\\*[^*/])"))
(["line_comment" "block_comment"] @comment
 (#not-match? @comment "^(///([^/]|$)|/\\*\\*[^*/]|/[/*]!)")
 (#set! remark))
((source_file "line_comment" @comment) (#match? @comment "^//!") (#set! file_doc))
(attribute_item) @decorator @ignore
(inner_attribute_item) @ignore
; Each trait that is derived is a decorator, by the last name of its path.
((attribute_item (attribute (identifier) @_name (token_tree (identifier) @name . ["," ")"]))) @decorator
 (#eq? @_name "derive"))
((attribute_item (attribute) @_text) @decorator
 (#match? @_text "^(\\w+::)*(test|bench|rstest)\\b|^cfg\\((all\\()?test\\b")
 (#set! test))
((attribute_item (attribute) @_text) @decorator (#eq? @_text "macro_export") (#set! exported))

; Parameters

(function_item parameters: (_ (parameter pattern: (_)? @pattern type: (_) @type) @def.parameter))
(function_signature_item parameters: (_ (parameter pattern: (_)? @pattern type: (_) @type) @def.parameter))
([(self_parameter) (parameter pattern: (self))] @def.parameter (#set! receiver) (#set! name "self"))
(closure_parameters (_) @pattern @def.parameter)
(closure_parameters "_" @def.parameter)
(closure_parameters (parameter pattern: (_)? @pattern type: (_) @type) @def.parameter)

; Variables. A block without any is no scope, so that the items in a macro's braces stay visible.

(block (let_declaration)) @scope
[(if_expression condition: [(let_condition) (let_chain)]) (while_expression) (for_expression) (match_arm)] @scope

(let_declaration pattern: (_) @pattern type: (_)? @type value: (_)? @value) @def.variable
(let_condition pattern: (_) @pattern value: (_) @value) @def.variable
(if_expression condition: (let_condition) @def consequence: (_) @within)
((for_expression pattern: (_) @pattern @def.variable value: (_) @value body: (_) @within)
 (#set! via "into_iter? next unwrap"))
(match_expression
  value: (_) @value
  body: (_ (match_arm pattern: (match_pattern . (_) @pattern) @def.variable) @within))

(assignment_expression left: (_) @pattern right: (_) @value) @assign
(compound_assignment_expr left: (_) @pattern) @assign
(closure_expression body: (_) @return)
(return_expression (_) @value) @return
