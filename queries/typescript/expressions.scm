; What TypeScript adds to expressions, and its types.

[(arrow_function return_type: (_) @type)
 (function_expression return_type: (_) @type)
 (generator_function return_type: (_) @type)] @expr.lambda
(call_expression function: (expression) type_arguments: (_) @type_arguments) @expr.call
(new_expression type_arguments: (_) @type_arguments) @expr.new

(as_expression . (_) @value "const") @expr.same
(as_expression "as" (_) @type) @expr.cast
[(satisfies_expression . (_) @value) (non_null_expression (_) @value) (instantiation_expression . (_) @value)]
  @expr.same
; `<T>x`, whose node the grammar of TSX does not know by name.
(_ . (type_arguments (_) @type) . (expression)) @expr.cast

; `(f as any)()` is still a call of `f`.
[(call_expression
   function: (parenthesized_expression
     [(as_expression . (_) @value) (_ . (type_arguments) . (expression) @value)] @expr.same))
 (call_expression
   function: (parenthesized_expression (as_expression . (as_expression . (_) @value) @expr.same)))
 (new_expression
   constructor: (parenthesized_expression
     [(as_expression . (_) @value) (_ . (type_arguments) . (expression) @value)] @expr.same))
 (new_expression
   constructor: (parenthesized_expression (as_expression . (as_expression . (_) @value) @expr.same)))]

; The grammar reads `!f<T>()` as a call of `!f`, and `a + f<T>()` as one of `a + f`. The last operand is meant.
(call_expression function: (_ operator: _ (_) @value .) @expr.same)
(call_expression function: (_ operator: _ (_ operator: _ (_) @value .) @expr.same .))
(call_expression function: (_ operator: _ (_ operator: _ (_ operator: _ (_) @value .) @expr.same .) .))
((call_expression function: [(await_expression (_) @callee) (_ operator: _ (await_expression (_) @callee) .)])
 @expr.call
 (#set! via "__await__?"))

; What the disguises in `rules.toml` make of `await f<T>()` and f<T>`text`.
((yield_expression "yield" @_word (_) @value) @expr.same (#eq? @_word "await") (#set! via "__await__?"))
((call_expression function: (_) @value arguments: (arguments "(" @_bracket)) @expr.same (#eq? @_bracket "<"))
((arguments "(" @_bracket (identifier) @expr.name) (#eq? @_bracket "<") (#set! type_only))

; Types

((type_identifier) @expr.name (#set! type_only))
((nested_type_identifier module: (_) @object name: (_) @name) @expr.member (#set! type_only))
(nested_identifier object: (_) @object property: (_) @name) @expr.member
(generic_type name: (_) @object type_arguments: (_) @arguments) @expr.generic
(extends_clause value: (_) @value !type_arguments) @expr.same
(extends_clause value: (_) @object type_arguments: (_) @arguments) @expr.generic
(this_type) @expr.this
(type_query (_) @value @access.none) @expr.type_of

[(type_annotation (_) @value) (parenthesized_type (_) @value) (readonly_type (_) @value)
 (optional_type (_) @value) (type_predicate_annotation (_) @value)] @expr.same
[(union_type) (intersection_type)] @arguments @expr.either
(conditional_type consequence: (_) @argument alternative: (_) @argument) @expr.either
((array_type (_) @argument) @expr.generic (#set! type "Array"))
(tuple_type) @arguments @expr.tuple
(tuple_type [(required_parameter name: (_) @ignore) (optional_parameter name: (_) @ignore)])
(object_type) @expr.object
((type_alias_declaration
   value: [(object_type) @expr.object
           (parenthesized_type (object_type) @expr.object)
           (intersection_type (object_type) @expr.object)
           (union_type (object_type) @expr.object)])
 (#set! type_only))
; A longer union or intersection nests to any depth, so the alias around it cannot be asked for.
([(union_type [(union_type (object_type) @expr.object)
               (intersection_type (object_type) @expr.object)
               (parenthesized_type [(object_type) @expr.object (_ (object_type) @expr.object)])])
  (intersection_type [(intersection_type (object_type) @expr.object)
                      (parenthesized_type [(object_type) @expr.object (_ (object_type) @expr.object)])])]
 (#set! type_only))

; `{ [K in keyof T]: T[K] }` has the members of `T`.
(object_type
  (index_signature (mapped_type_clause type: (index_type_query (_) @value)) type: (_ (lookup_type)))) @expr.same

([(predefined_type "string") (template_literal_type)] @expr.literal (#set! type "String"))
((predefined_type "number") @expr.literal (#set! type "Number"))
((predefined_type "boolean") @expr.literal (#set! type "Boolean"))
(predefined_type ["void" "never"]) @expr.null
[(type_predicate name: (identifier) @ignore) (asserts (identifier) @ignore)]

[(function_type return_type: (_) @type) (constructor_type type: (_) @type)] @expr.signature
(function_type parameters: (_) @arguments) @expr.signature
[(required_parameter type: (_) @value) (optional_parameter type: (_) @value)] @expr.same
((required_parameter pattern: (this) type: (_) @argument) @expr.generic (#set! type "__This__"))
((type_predicate type: (_) @argument) @expr.generic (#set! type "__Guard__"))

; A type that is computed from another is that of a value, for which a node inside it stands in.

(lookup_type (literal_type (string)) @value .) @expr.type_of
(lookup_type . (_) @object (literal_type (string (string_fragment) @name)) @expr.path .)
(lookup_type (predefined_type) @value .) @expr.type_of
((lookup_type . (_) @type (predefined_type) @expr.cast .) (#set! via "__index__"))
; `[T][T extends any ? 0 : never]` is `T`. Libraries write it to keep a parameter from being inferred.
(lookup_type . (tuple_type . (_) @value .) (conditional_type)) @expr.same

((generic_type name: (_) @_name type_arguments: (_) @value) @expr.type_of
 (#any-of? @_name "ReturnType" "InstanceType" "Awaited"))
((generic_type name: (_) @_name type_arguments: (_ (type_query (_) @callee @use.read)) @expr.call)
 (#any-of? @_name "ReturnType" "InstanceType")
 (#set! silent))
((generic_type name: (_) @_name type_arguments: (_ (_) @type) @expr.cast)
 (#eq? @_name "Awaited")
 (#set! via "__await__?"))

; In the front matter of an Astro component, `Astro.props` has the members of its `Props`.
((member_expression object: (identifier) property: (_) @_name) @expr.name
 (#eq? @_name "props")
 (#eq? @expr.name "Astro.props")
 (#set! name "Props")
 (#set! silent))

; What a disguise in `rules.toml` makes of the type `import("m")`.
([(nested_identifier object: (identifier) @ignore property: (_) @module)
  (member_expression object: (identifier) @ignore property: (_) @module)] @expr.import
 (#eq? @ignore "import")
 (#match? @module "^[\"']")
 (#set! type_only))
