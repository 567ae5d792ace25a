; Expressions and types.

(identifier) @expr.name
((type_identifier) @expr.name (#set! type_only))
((qualified_type package: (_) @expr.name) (#set! silent))
(selector_expression operand: (_) @object field: (_) @name) @expr.member
((qualified_type package: (_) @object name: (_) @name) @expr.member (#set! type_only))
(nil) @expr.null
([(var_spec name: (_) @expr.unknown) (const_spec (identifier) @expr.unknown)] (#eq? @expr.unknown "_"))

; Calls. The grammar reads `f[T](x)` as a conversion, and `f[T](x, y)` as a call of an element.

(call_expression
  function: (_) @callee type_arguments: (_)? @type_arguments arguments: (_) @arguments) @expr.call
((call_expression function: (identifier) @_name arguments: (_ . (_simple_type) @type_argument)) @expr.call
 (#eq? @_name "make"))
((call_expression
   function: (identifier) @_name
   arguments: (_ . [(array_type) (channel_type) (function_type) (generic_type) (interface_type) (map_type)
                    (pointer_type) (slice_type) (struct_type)] @type_argument)) @expr.call
 (#eq? @_name "new"))
; The name in `new(x)` may be a type or a value, so it is read as a value, which a type also is. The
; first pattern drops its `type_only`.
((call_expression function: (identifier) @_name arguments: (_ [(type_identifier) (qualified_type)] @expr.unknown))
 (#eq? @_name "new"))
((call_expression
   function: (identifier) @_name
   arguments: (_ [(type_identifier) @expr.name (qualified_type package: (_) @object name: (_) @name) @expr.member]))
 (#eq? @_name "new"))
(type_conversion_expression type: (_) @type) @expr.cast
(type_conversion_expression type: (generic_type) @callee operand: (_) @argument) @expr.call
(type_conversion_expression type: (pointer_type (generic_type) @callee) operand: (_) @argument) @expr.call
(variadic_argument) @expr.spread

(func_literal result: (_)? @type) @expr.lambda
(type_assertion_expression type: (_) @type) @expr.cast
(expression_list . (_) . ",") @arguments @expr.tuple
[(parenthesized_expression (_) @value)
 (unary_expression operand: (_) @value)
 (slice_expression operand: (_) @value)] @expr.same
([(unary_expression "<-" operand: (_) @value) (index_expression operand: (_) @value)] @expr.same
 (#set! via "_value?"))
(call_expression
  function: (index_expression
    operand: (_) @object
    index: [(identifier) (selector_expression) (unary_expression "*")] @argument) @expr.generic)
(type_instantiation_expression . (_) @object) @expr.generic

; Arithmetic keeps the type of its operands.
(binary_expression left: (_) @argument ["+" "-" "*" "/" "%" "&" "|" "^" "&^"] right: (_) @argument) @expr.either
(binary_expression left: (_) @value ["<<" ">>"]) @expr.same

; Composite literals. A bare key is a field of the literal's type, unless that is a map or a list.

(composite_literal type: (_) @type) @expr.cast
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @callee) @expr.new
(literal_value (keyed_element key: (_ (identifier) @expr.unknown)))
(composite_literal
  type: [(map_type) (slice_type) (array_type) (implicit_length_array_type)]
  body: (_ (keyed_element key: (_ (identifier) @expr.name))))
(composite_literal
  type: [(type_identifier) (qualified_type) (generic_type)] @object
  body: (_ (keyed_element key: (_ (identifier) @pattern @assign @expr.member))))
(composite_literal
  type: [(slice_type element: (_) @object) (map_type value: (_) @object)]
  body: (_ (literal_element
    (literal_value (keyed_element key: (_ (identifier) @pattern @assign @expr.member))))))

; Types. A pointer is the type that it points to, and an array is a slice.

[(pointer_type (_) @value) (parenthesized_type (_) @value) (negated_type (_) @value)] @expr.same
(generic_type type: (_) @object type_arguments: (_) @arguments) @expr.generic
; In the prelude, the parameter of `new` takes a `T` or the type `T` itself.
((generic_type type: (_) @ignore type_arguments: (_ (_) @type)) @expr.class_of (#eq? @ignore "_TypeOrValue"))
([(slice_type element: (_) @argument)
  (array_type element: (_) @argument)
  (implicit_length_array_type element: (_) @argument)
  (variadic_parameter_declaration type: (_) @argument)] @expr.generic
 (#set! type "slice"))
((map_type key: (_) @argument value: (_) @argument) @expr.generic (#set! type "mapping"))
((channel_type value: (_) @argument) @expr.generic (#set! type "channel"))

[(struct_type) (interface_type)] @expr.object
[(struct_type (_ (field_declaration !name type: (_) @base))) (interface_type (type_elem) @base)] @expr.object
((interface_type) @expr.name (#eq? @expr.name "interface{}") (#set! name "any") (#set! silent))

; In a list of results or in a function's type, each name stands for one value of its type.
(parameter_declaration name: (_) @expr.same type: (_) @value)
(variadic_parameter_declaration name: (_) @ignore)
(parameter_list [(parameter_declaration name: (_) @argument) (parameter_declaration !name) @argument])
  @expr.tuple
((parameter_list . (parameter_declaration type: (_) @value) .) @expr.same
 (#not-match? @expr.same "^\\(\\s*\\w+\\s*,\\s*\\w"))
(function_type result: (_)? @type) @expr.signature
(function_type
  parameters: (_ [(parameter_declaration name: (_) @argument)
                  (parameter_declaration !name) @argument
                  (variadic_parameter_declaration) @argument])) @expr.signature

; A function that takes nothing but a `yield` can be ranged over.
((function_type
   parameters: (_ . (_ type: (function_type parameters: (_ (_ type: (_) @argument)) result: (_) @_result)) .)
   !result) @expr.generic
 (#eq? @_result "bool")
 (#set! type "Seq2"))

; A string that is passed may name a method, as it does for `reflect`.
(argument_list (interpreted_string_literal) @expr.literal)

; Raising and matching. Without a value to compare, the cases of a `switch` are conditions.

((call_expression
   function: (identifier) @_name
   arguments: (_ . [(identifier) (selector_expression) (composite_literal) (unary_expression)] @use.raise))
 (#eq? @_name "panic"))
(expression_switch_statement
  value: (_)
  (expression_case value: (_ [(identifier) (selector_expression)] @use.pattern)))
(type_case [(type_identifier) (qualified_type) (pointer_type) (generic_type)] @use.pattern
  (#not-eq? @use.pattern "nil"))
