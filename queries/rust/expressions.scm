; Expressions, types and patterns.

[(identifier) (crate) (super)] @expr.name
([(type_identifier) (primitive_type)] @expr.name (#set! type_only))
(self) @expr.this
([(identifier) (type_identifier)] @expr.this (#eq? @expr.this "Self"))
[(scoped_identifier path: (self) @expr.name) (scoped_type_identifier path: (self) @expr.name)]
(scoped_identifier path: (_)? @object name: (_) @name) @expr.path
((scoped_type_identifier path: (_)? @object name: (_) @name) @expr.path (#set! type_only))
(field_expression value: (_) @object field: (_) @name) @expr.member

; Calls. What stands in a macro's brackets is read as code.

(call_expression function: (_) @callee arguments: (_) @arguments) @expr.call
(generic_function function: (_) @object type_arguments: (_ (_) @argument) (#not-match? @argument "^'")) @expr.generic
(struct_expression name: (_) @callee) @expr.new
((struct_expression name: (_) @_name) @expr.new (#eq? @_name "Self") (#set! silent))

((macro_invocation macro: (_) @callee (token_tree) @inject) @expr.call (#set! macro))
((macro_invocation macro: (_) @_name) @expr.call (#eq? @_name "format") (#set! type "String"))
; `vec![...]` has the type of its brackets, so its name alone stands for the call.
((macro_invocation macro: (identifier) @_name (token_tree) @value) @expr.same (#eq? @_name "vec"))
((macro_invocation macro: (identifier) @name @expr.call) (#eq? @name "vec") (#set! macro))

(closure_expression return_type: (_)? @type) @expr.lambda
(type_cast_expression type: (_) @type) @expr.cast
[(parenthesized_expression (_) @value)
 (reference_expression value: (_) @value)
 (unary_expression (_) @value)
 (unsafe_block (_) @value)
 (async_block (_) @value)
 (else_clause (_) @value)] @expr.same
(block . (_)) @tail @expr.same
((try_expression (_) @value) @expr.same (#set! via "unwrap"))
((await_expression (_) @value) @expr.same (#set! via "awaited?"))
((index_expression . (_) @value . (_) @_index) @expr.same (#not-match? @_index "\\.\\.") (#set! via "index"))
(index_expression . (_) @value . (range_expression)) @expr.same
(if_expression consequence: (_) @argument alternative: (_) @argument) @expr.either
(match_expression body: (_ (match_arm value: (_) @argument))) @expr.either

(tuple_expression) @arguments @expr.tuple
((array_expression . (_)? @argument) @expr.literal (#set! type "Vec"))
([(string_literal) (raw_string_literal)] @expr.literal (#set! type "str"))
((char_literal) @expr.literal (#set! type "char"))
((boolean_literal) @expr.literal
 (#set! type "bool"))
((binary_expression operator: _ @_sign) @expr.literal
 (#any-of? @_sign "==" "!=" "<" "<=" ">" ">=" "&&" "||")
 (#set! type "bool"))
((range_expression) @expr.literal (#set! type "Iterator"))

; Types. A reference is the type that it refers to, and a slice or an array is a `Vec`.

[(reference_type type: (_) @value)
 (pointer_type type: (_) @value)
 (abstract_type trait: (_) @value)
 (dynamic_type trait: (_) @value)
 (higher_ranked_trait_bound type: (_) @value)
 (type_binding name: (_) @ignore type: (_) @value)
 (bracketed_type (_) @value)
 (qualified_type type: (_) @value)] @expr.same
[(generic_type type: (_) @object) (generic_type_with_turbofish type: (_) @object)] @expr.generic
([(generic_type type_arguments: (_ (_) @argument))
  (generic_type_with_turbofish type_arguments: (_ (_) @argument))] @expr.generic
 (#not-match? @argument "^'"))
((type_identifier) @expr.unknown (#eq? @expr.unknown "_"))
((array_type element: (_) @argument) @expr.generic (#set! type "Vec"))
(tuple_type) @arguments @expr.tuple
(bounded_type) @arguments @expr.either
(function_type parameters: (_) @arguments return_type: (_)? @type) @expr.signature

; Patterns. By convention, a capitalised name in one is a constant or a variant.

([(match_pattern (identifier) @expr.name @use.pattern)
  (let_condition pattern: (identifier) @expr.name @use.pattern)
  (or_pattern (identifier) @expr.name @use.pattern)
  (tuple_pattern (identifier) @expr.name @use.pattern)
  (tuple_struct_pattern (identifier) @expr.name @use.pattern)
  (slice_pattern (identifier) @expr.name @use.pattern)
  (reference_pattern (identifier) @expr.name @use.pattern)
  (captured_pattern (identifier) @expr.name @use.pattern)
  (field_pattern pattern: (identifier) @expr.name @use.pattern)]
 (#match? @expr.name "^[A-Z]")
 (#not-eq? @expr.name "Self")
 (#set! constant))

[(mut_pattern (_) @value .) (ref_pattern (_) @value) (reference_pattern (_) @value .)] @expr.same
[(or_pattern) (captured_pattern)] @arguments @expr.either
(tuple_pattern [(_) "_"] @argument) @expr.tuple
(tuple_struct_pattern type: (_) @type [(_) "_"] @argument) @pattern.variant
(slice_pattern) @arguments @expr.tuple
(struct_pattern type: (_) @type (field_pattern) @argument) @pattern.fields
(field_pattern name: (_) @name pattern: (_)? @pattern) @pattern.field

(_pattern/scoped_identifier) @use.pattern
[(tuple_struct_pattern type: (_) @use.pattern)
 (struct_pattern type: (_) @use.pattern)
 (range_pattern [(identifier) (scoped_identifier)] @use.pattern)]

; The pattern of `matches!` is only tokens, among which the last `::` of a path stands for the path.
((macro_invocation
   macro: (_) @_macro
   (token_tree
     ","
     [((identifier) @object . "::" @expr.path @use.pattern . (identifier) @name
       . ["|" "," ")" "}" "]" "if" (token_tree)])
      (token_tree
        [((identifier) @object . "::" @expr.path @use.pattern . (identifier) @name
          . ["|" "," ")" "}" "]" "if" (token_tree)])
         (token_tree
           (identifier) @object . "::" @expr.path @use.pattern . (identifier) @name
           . ["|" "," ")" "}" "]" "if" (token_tree)])])]))
 (#match? @_macro "matches$"))
((macro_invocation
   macro: (_) @_macro
   (token_tree
     ","
     [((identifier) @use.pattern . ["|" "," ")" "if" (token_tree)])
      (token_tree (identifier) @use.pattern . ["|" "," ")" "}" "]" (token_tree)])]))
 (#match? @_macro "matches$")
 (#match? @use.pattern "^[A-Z]"))
; In `a::B::C` the `B` leads to the `::` before it.
((macro_invocation
   macro: (_) @_macro
   (token_tree "," (_) @object . "::" @expr.path . (identifier) @name . "::"))
 (#match? @_macro "matches$")
 (#set! silent))
((macro_invocation macro: (_) @_macro (token_tree "," "::" @value . (identifier) @expr.same . "::"))
 (#match? @_macro "matches$"))
