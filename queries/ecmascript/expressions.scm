; Expressions, and the patterns that take values apart.

[(identifier) (shorthand_property_identifier)] @expr.name
(member_expression object: (_) @object property: (_) @name) @expr.member
((member_expression object: (_) @type property: (property_identifier) @_name) @expr.cast
 (#eq? @_name "prototype"))
((subscript_expression object: (_) @value index: (_) @argument) @expr.same (#set! via "__index__"))
(this) @expr.this
(super) @expr.super

(call_expression function: (_) @callee arguments: [(arguments) @arguments (template_string)]) @expr.call
(new_expression constructor: (_) @callee arguments: (arguments)? @arguments) @expr.new
(decorator [(identifier) (member_expression)] @callee) @expr.call
(arguments (spread_element) @expr.spread)

; `f.call(this)` calls `f`. With another first argument, `call` may well be a method of the project's.
((call_expression
   function: (member_expression object: [(identifier) (member_expression)] @value property: (_) @_name) @expr.same
   arguments: (arguments . [(this) (null) (undefined)]))
 (#any-of? @_name "call" "apply"))

[(arrow_function) (function_expression) (generator_function)] @expr.lambda
([(function_expression name: (_)? @ignore) (generator_function name: (_)? @ignore)] @expr.lambda
 (#set! own_this))
(class) @expr.class

(parenthesized_expression . (_) @value) @expr.same
(sequence_expression (_) @value .) @expr.same
(assignment_expression right: (_) @value) @expr.same
((await_expression (_) @value) @expr.same (#set! via "__await__?"))
((binary_expression left: (_) @argument operator: _ @_sign right: (_) @argument) @expr.either
 (#any-of? @_sign "||" "??"))
(augmented_assignment_expression operator: ["||=" "??="] right: (_) @value) @expr.same
(binary_expression operator: "&&" right: (_) @value) @expr.same
(ternary_expression consequence: (_) @argument alternative: (_) @argument) @expr.either

; Literals

[(null) (undefined)] @expr.null
([(string) (template_string)] @expr.literal (#set! type "String"))
((number) @expr.literal (#set! type "Number"))
([(true) (false)] @expr.literal (#set! type "Boolean"))
((regex) @expr.literal (#set! type "RegExp"))

(array) @arguments @expr.tuple
((array (spread_element (_) @value) @expr.same) (#set! via "[Symbol.iterator]? __next__"))

; An object has the members of what is spread into it, as if it extended that.
(object) @expr.object
(object (spread_element) @base) @expr.object
(object (spread_element (_) @value) @expr.type_of)

; Patterns. The comma after a hole stands in for the item that is left out.

(object_pattern) @arguments @pattern.fields
(shorthand_property_identifier_pattern) @pattern.field
(object_assignment_pattern left: (shorthand_property_identifier_pattern) @name right: (_) @argument)
  @pattern.field
(pair_pattern key: (_) @name value: (_) @pattern) @pattern.field
(array_pattern) @arguments @expr.tuple
(array_pattern ["[" ","] . "," @argument) @expr.tuple
(assignment_pattern left: (_) @value) @expr.same
(rest_pattern (_) @value) @expr.spread

; Raising, catching and matching

(throw_statement (_) @use.raise)
(switch_case value: [(identifier) (member_expression)] @use.pattern)

; A `catch` has no type, so it catches what it tests for.
(catch_clause
  body: (_ (if_statement
    [(parenthesized_expression (binary_expression "instanceof" right: (_) @use.catch))
     (else_clause (if_statement condition: (_ (binary_expression "instanceof" right: (_) @use.catch))))])))
