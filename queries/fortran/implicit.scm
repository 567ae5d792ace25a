; The procedures that an interface or a binding gives to an intrinsic operator, or to assignment.

([(math_expression left: (_) @object operator: _ @implicit right: (_) @argument)
  (relational_expression left: (_) @object operator: _ @implicit right: (_) @argument)
  (logical_expression left: (_) @object operator: _ @implicit right: (_) @argument)
  (concatenation_expression left: (_) @object operator: _ @implicit right: (_) @argument)
  (logical_expression operator: _ @implicit argument: (_) @object)
  (unary_expression operator: _ @implicit argument: (_) @object)
  (assignment_statement left: (_) @object "=" @implicit right: (_) @argument)]
 (#set! calls "{}"))
