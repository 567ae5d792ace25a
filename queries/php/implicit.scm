; Closures of functions, and the methods that indexing, loops, builtins and conversions call.

[(augmented_assignment_expression left: (member_access_expression) @access.update)
 (update_expression argument: (member_access_expression) @access.update)]
(unset_statement (member_access_expression) @access.none)
((function_call_expression function: (name) @_function arguments: (_ (member_access_expression) @access.none))
 (#eq? @_function "isset"))
[(function_call_expression arguments: (_ (variadic_placeholder)))
 (member_call_expression arguments: (_ (variadic_placeholder)))
 (scoped_call_expression arguments: (_ (variadic_placeholder)))] @access.call

((subscript_expression . (_) @object "[" @implicit) (#set! calls "offsetGet"))
((assignment_expression left: (subscript_expression "[" @implicit)) (#set! calls "offsetSet"))
((augmented_assignment_expression left: (subscript_expression "[" @implicit)) (#set! calls "offsetGet, offsetSet"))
((unset_statement (subscript_expression "[" @implicit)) (#set! calls "offsetUnset"))
((function_call_expression function: (name) @_function arguments: (_ (subscript_expression "[" @implicit)))
 (#eq? @_function "isset")
 (#set! calls "offsetExists"))

((foreach_statement . (_) @object @implicit) (#set! calls "getIterator") (#set! then "rewind, valid, current, next"))
((clone_expression (_) @object @implicit) (#set! calls "__clone"))
((function_call_expression function: (name) @implicit arguments: (_ . (_) @object))
 (#eq? @implicit "count")
 (#set! calls "count"))
((function_call_expression function: (name) @implicit arguments: (_ . (_) @object))
 (#eq? @implicit "json_encode")
 (#set! calls "jsonSerialize"))

([(echo_statement (_) @object @implicit)
  (encapsed_string [(variable_name) (member_access_expression) (member_call_expression)] @object @implicit)
  (binary_expression left: (_) @object @implicit operator: ".")
  (binary_expression operator: "." right: (_) @object @implicit)
  (augmented_assignment_expression operator: ".=" right: (_) @object @implicit)]
 (#set! calls "__toString"))
((cast_expression type: (_) @_type value: (_) @object @implicit) (#eq? @_type "string") (#set! calls "__toString"))
((function_call_expression
   function: (name) @_function
   arguments: (_ . [(string) (encapsed_string)] @value @format.percent) @arguments)
 (#any-of? @_function "printf" "sprintf"))
