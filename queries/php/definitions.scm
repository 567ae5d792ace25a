; Classes, functions, parameters and variables. A variable's name has its `$`; a property's has not.

(namespace_definition name: (_) @name body: (_) @body) @def.namespace
((namespace_definition name: (_) @name !body) @def.namespace (#set! rest_of_file))

[(class_declaration name: (_) @name body: (_) @body)
 (trait_declaration name: (_) @name body: (_) @body)] @def.class
(interface_declaration name: (_) @name body: (_) @body) @def.interface
(enum_declaration name: (_) @name body: (_) @body) @def.enum
(enum_case name: (_) @name) @def.variant

; A trait that is used is one more base.
[(class_declaration [(base_clause) (class_interface_clause)] @bases)
 (interface_declaration (base_clause) @bases)
 (enum_declaration (class_interface_clause) @bases)] @def
[(class_declaration body: (_ (use_declaration) @bases))
 (trait_declaration body: (_ (use_declaration) @bases))
 (enum_declaration body: (_ (use_declaration) @bases))] @def
(use_list) @ignore

(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @def.function
(method_declaration name: (_) @name return_type: (_)? @type body: (_)? @body) @def.method
((method_declaration name: (_) @_name) @def.constructor (#eq? @_name "__construct"))
((method_declaration (static_modifier)) @def (#set! static))
((method_declaration (visibility_modifier) @_visibility) @def (#eq? @_visibility "private") (#set! private))
((method_declaration name: (_) @_name) @def (#match? @_name "^test[A-Z]") (#set! test))

(property_declaration
  type: (_)? @type
  (property_element name: (_ (name) @name) default_value: (_)? @value) @def.field) @extent
(const_declaration (const_element . (name) @name . (_) @value) @def.constant) @extent
((property_promotion_parameter type: (_)? @type name: (variable_name (name) @name)) @def.field (#set! member))
([(property_declaration (visibility_modifier) @_visibility (property_element) @def)
  (const_declaration (visibility_modifier) @_visibility (const_element) @def)
  (property_promotion_parameter (visibility_modifier) @_visibility) @def]
 (#eq? @_visibility "private")
 (#set! private))

; Comments and attributes

"comment" @comment
(attribute_list (_ (attribute . (_) @name))) @decorator
((attribute_list (_ (attribute (name) @_name))) @decorator (#eq? @_name "Test") (#set! test))

; Parameters

[(simple_parameter type: (_)? @type name: (_) @name default_value: (_)? @value)
 (property_promotion_parameter type: (_)? @type name: (_) @name default_value: (_)? @value)] @def.parameter
((variadic_parameter type: (_)? @type name: (_) @name) @def.parameter (#set! variadic) (#set! type "array"))

; Variables. An assignment declares, and the latest one above a use is in force.

[(assignment_expression left: (_) @pattern right: (_) @value)
 (reference_assignment_expression left: (_) @pattern right: (_) @value)
 (static_variable_declaration name: (_) @name value: (_)? @value)] @def.variable
(catch_clause type: (_) @type name: (_) @name @def.variable)
(global_declaration (variable_name) @outer)
(foreach_statement "as" . (pair . (_) @pattern @def.variable))
((foreach_statement
   . (_) @value
   "as" . [(pair (_) @pattern @def.variable .)
     [(variable_name) (by_ref) (list_literal)] @pattern @def.variable])
 (#set! via "getIterator? current"))

; `instanceof` tells the type in the branch that it guards, or after one that leaves.
([(if_statement
    condition: (_ [(binary_expression left: (variable_name) @name @def.variable "instanceof" right: (_) @type)
                   (binary_expression
                     left: (binary_expression left: (variable_name) @name @def.variable "instanceof"
                       right: (_) @type)
                     operator: "&&")])
    body: (_) @within)
  (if_statement
    condition: (_ (unary_op_expression
      (binary_expression left: (variable_name) @name "instanceof" right: (_) @type) @def.variable))
    body: (_ [(return_statement) (continue_statement) (expression_statement (throw_expression))] .))]
 (#set! narrowing))

[(augmented_assignment_expression left: (_) @pattern right: (_) @value)
 (assignment_expression left: (scoped_property_access_expression) @pattern)
 (update_expression argument: (_) @pattern)] @assign
(return_statement (_) @value) @return
(arrow_function body: (_) @return)
