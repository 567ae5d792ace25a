# The calls and definitions that Prism, Ruby's parser, finds.

require "prism"

class Rows < Prism::Visitor
  IMPORTS = %i[require require_relative].freeze

  def initialize(file)
    super()
    @file = file
  end

  def visit_call_node(node)
    is_import = node.receiver.nil? && IMPORTS.include?(node.name)
    # Operators and indexing have no name, and `a.b = c` is a write.
    is_named = node.message&.match?(/\A[[:alpha:]_]/) && node.name != :!
    is_own_class = node.receiver.is_a?(Prism::SelfNode) && node.name == :class
    add("call", node.message_loc) if is_named && !is_import && !is_own_class && !node.attribute_write?
    super
  end

  def visit_def_node(node)
    add("def", node.name_loc)
    super
  end

  def visit_class_node(node)
    add_constant(node.constant_path)
    super
  end

  def visit_module_node(node)
    add_constant(node.constant_path)
    super
  end

  def visit_constant_write_node(node)
    add("def", node.name_loc)
    super
  end

  def visit_constant_or_write_node(node)
    add("def", node.name_loc)
    super
  end

  def visit_constant_path_write_node(node)
    add_constant(node.target)
    super
  end

  def visit_constant_target_node(node)
    add_constant(node)
  end

  private

  def add_constant(path)
    add("def", path.is_a?(Prism::ConstantPathNode) ? path.name_loc : path.location)
  end

  def add(kind, name)
    puts [@file, name.start_line, kind, name.slice.delete_suffix(":").force_encoding("UTF-8")].join("\t")
  end
end

$stdin.each_line(chomp: true) do |file|
  result = Prism.parse_file(File.join(ARGV[0], file))
  if result.success?
    result.value.accept(Rows.new(file))
  else
    puts [file, 0, "error", result.errors.first.message.inspect].join("\t")
  end
end
