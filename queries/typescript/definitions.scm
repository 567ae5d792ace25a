; What TypeScript adds to definitions.

(variable_declarator type: (_) @type) @def
(import_alias . (identifier) @name . (_) @value) @def.constant
[(function_declaration return_type: (_) @type)
 (generator_function_declaration return_type: (_) @type)
 (method_definition return_type: (_) @type)] @def
(type_parameter name: (_) @name constraint: (constraint (_) @type)?) @def.type_parameter
(type_parameter value: (default_type (_) @value)) @def
(mapped_type_clause name: (_) @name) @def.type_parameter
(infer_type . (type_identifier) @name) @def.type_parameter

((function_signature name: (_) @name return_type: (_)? @type) @def.function (#set! declaration))
((function_signature name: (_) @_name) @def (#eq? @_name "function") (#set! name "default"))

; Parameters. Those of a function type are kept from the function around it by a scope.

[(function_type) (constructor_type)] @scope
(required_parameter
  pattern: [(identifier) (object_pattern) (array_pattern)] @pattern
  type: (_)? @type
  value: (_)? @value) @def.parameter
((optional_parameter pattern: (_) @pattern type: (_)? @type) @def.parameter (#set! optional))
((required_parameter pattern: (rest_pattern (_) @name) type: (_)? @type) @def.parameter (#set! variadic))
((required_parameter pattern: (this) @name type: (_) @type) @def.parameter (#set! receiver))

([(required_parameter [(accessibility_modifier) "readonly"]
    pattern: (_) @name type: (_)? @type value: (_)? @value)
  (optional_parameter [(accessibility_modifier) "readonly"] pattern: (_) @name type: (_)? @type)] @def.field
 (#set! member))

; Classes and interfaces. Those of one name in one scope are merged.

((abstract_class_declaration name: (_) @name body: (_) @body) @def.class (#set! partial))
((class_declaration) @def (#set! partial))
((interface_declaration name: (_) @name body: (_) @body) @def.interface (#set! partial))
(interface_declaration (extends_type_clause) @bases) @def

[(class_declaration (class_heritage [(extends_clause) @base (implements_clause) @bases]))
 (abstract_class_declaration (class_heritage [(extends_clause) @base (implements_clause) @bases]))] @def
(class (class_heritage [(extends_clause) @base (implements_clause) @bases])) @expr.class

(public_field_definition name: (_) @name type: (_)? @type value: (_)? @value) @def.field
(public_field_definition
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @def.method
((public_field_definition value: (arrow_function "async")) @def (#set! async))
(property_signature name: (_) @name type: (_)? @type) @def.field

((method_signature name: (_) @name return_type: (_)? @type) @def.method (#set! declaration))
((method_signature name: (property_identifier) @_name) @def.constructor (#eq? @_name "constructor"))
(abstract_method_signature name: (_) @name return_type: (_)? @type) @def.method
([(method_signature "get") (abstract_method_signature "get")] @def (#set! property) (#set! getter))
([(method_signature "set") (abstract_method_signature "set")] @def (#set! property) (#set! setter))

([(call_signature return_type: (_)? @type) (construct_signature type: (_)? @type)] @def.method
 (#set! name "__call__")
 (#set! hidden))
((index_signature name: (_)? @ignore type: (_ (_) @type)) @def.method (#set! name "__index__") (#set! hidden))
((index_signature
   [(predefined_type "string") (mapped_type_clause)]
   type: (_ (_) @type) @def.method)
 (#set! name "__member__")
 (#set! member)
 (#set! hidden))

([(method_signature "static") (public_field_definition "static")] @def (#set! static))
([(method_definition (accessibility_modifier "private"))
  (public_field_definition [(accessibility_modifier "private") (private_property_identifier)])] @def
 (#set! private))
([(method_definition (accessibility_modifier "protected"))
  (public_field_definition (accessibility_modifier "protected"))] @def
 (#set! protected))
((required_parameter (accessibility_modifier "private")) @def (#set! private))

; After a call of a type guard, its argument has the type that it tests for.

((if_statement
   condition: (parenthesized_expression
     [(call_expression arguments: (arguments . (identifier) @name .)) @value @def.variable
      (binary_expression
        left: (call_expression arguments: (arguments . (identifier) @name .)) @value @def.variable
        operator: "&&")])
   consequence: (_) @within)
 (#set! via "__narrowed__")
 (#set! narrowing)
 (#set! type_guard))
((ternary_expression
   condition: (call_expression arguments: (arguments . (identifier) @name .)) @value @def.variable
   consequence: (_) @within)
 (#set! via "__narrowed__")
 (#set! narrowing)
 (#set! type_guard))

; Other types

(type_alias_declaration name: (_) @name value: (_) @type) @def.type
(enum_declaration name: (_) @name body: (_) @body) @def.enum
(enum_body name: (_) @name @def.variant)
(enum_assignment name: (_) @name value: (_) @value) @def.variant

[(internal_module name: (_) @name body: (_) @body) (module name: (_) @name body: (_) @body)] @def.module

; What is only declared is defined for others to use, as is all that a declared namespace holds.

((ambient_declaration [(declaration) @def (_ (variable_declarator) @def)]) @extent (#set! exported))
((export_statement (ambient_declaration [(declaration) @def (_ (variable_declarator) @def)])) @extent
 (#set! exported))
((ambient_declaration (_ body: (statement_block [(declaration) @def (_ (variable_declarator) @def)])))
 (#set! exported))
