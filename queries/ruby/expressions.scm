; Expressions and the targets of assignments.

; A bare name is a call, unless it is a variable.
((identifier) @name @expr.name (#set! may_call))
[(constant) (global_variable)] @expr.name
([(instance_variable) (class_variable)] @expr.name (#set! on_this))
(scope_resolution scope: (_) @object name: (_) @name) @expr.member
(scope_resolution !scope name: (_) @value) @expr.same
; A path that is being defined is no use of its last name.
([(class name: (scope_resolution scope: (_)) @expr.member)
  (module name: (scope_resolution scope: (_)) @expr.member)
  (assignment left: (scope_resolution scope: (_)) @expr.member)]
 (#set! silent))
(self) @expr.this
(nil) @expr.null

(call receiver: (_)? @object method: [(identifier) (constant)] @name arguments: (_)? @arguments) @expr.call
(pair key: [(hash_key_symbol) @name (simple_symbol) @symbol] value: (_) @value) @expr.keyword
(argument_list (pair key: (string . (string_content) @name .) value: (_) @value) @expr.keyword)
; `f(key:)` passes the variable or the method of that name.
((pair key: (hash_key_symbol) @name @expr.name !value) (#set! may_call))
[(splat_argument (_) @value) (hash_splat_argument (_) @value) (rest_assignment (_) @value)] @expr.spread
((hash_splat_argument) @expr.spread (#set! variadic_keywords))

; Without a receiver, `new` is that of `self`.
((identifier) @expr.name (#eq? @expr.name "new") (#set! on_this))
((call !receiver method: (identifier) @name) @expr.call (#eq? @name "new") (#set! on_this))

; `a.b = c` writes an attribute.
[(assignment left: (call receiver: (_) @object method: (_) @name) @expr.member)
 (operator_assignment left: (call receiver: (_) @object method: (_) @name) @expr.member)]

; Elsewhere `super` calls a method that the text does not name.
((method
   name: (_) @_name
   body: (_ [(super) @expr.super (call method: (super) @callee @expr.super) @expr.call]))
 (#eq? @_name "initialize"))

; These give back their receiver or a copy, so the name alone stands for the call.
((call receiver: (_) @value method: (_) @_name !arguments) @expr.same
 (#any-of? @_name "clone" "dup" "freeze" "itself"))
((call receiver: (_) @object method: (_) @name @expr.call !arguments)
 (#any-of? @name "clone" "dup" "freeze" "itself"))

((call receiver: (self) @type method: (_) @_name @expr.class_of) (#eq? @_name "class"))
((call receiver: (self) method: (_) @type) @expr.cast (#eq? @type "class"))

[(block) (do_block) (lambda)] @expr.lambda
(lambda body: (_) @expr.unknown)
(parenthesized_statements) @tail @expr.same
[(assignment right: (_) @value) (operator_assignment "||=" right: (_) @value)] @expr.same
(binary left: (_) @argument ["||" "or"] right: (_) @argument) @expr.either
(conditional consequence: (_) @argument alternative: (_) @argument) @expr.either
[(left_assignment_list) (destructured_left_assignment) (right_assignment_list)] @arguments @expr.tuple

; Literals

([(string) (chained_string) (heredoc_beginning)] @expr.literal (#set! type "String"))
([(array) (string_array) (symbol_array)] @expr.literal (#set! type "Array"))
((hash) @expr.literal (#set! type "Hash"))
((regex) @expr.literal (#set! type "Regexp"))
((integer) @expr.literal (#set! type "Integer"))
((float) @expr.literal (#set! type "Float"))

; Raising, catching and matching

((call !receiver method: (_) @_raiser arguments: (_ . [(constant) (scope_resolution) (call)] @use.raise))
 (#any-of? @_raiser "raise" "fail"))
(exceptions [(constant) (scope_resolution)] @use.catch)
(case value: (_) (when (pattern [(constant) (scope_resolution)] @use.pattern)))
[(in_clause pattern: [(constant) (scope_resolution)] @use.pattern)
 (alternative_pattern [(constant) (scope_resolution)] @use.pattern)
 (array_pattern [(constant) (scope_resolution)] @use.pattern)
 (find_pattern [(constant) (scope_resolution)] @use.pattern)
 (hash_pattern class: (_) @use.pattern)
 (keyword_pattern value: [(constant) (scope_resolution)] @use.pattern)
 (as_pattern value: [(constant) (scope_resolution)] @use.pattern)]
