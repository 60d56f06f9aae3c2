# Takes away what a script must not use, so that it gets a clear error. WebAssembly is the real wall.

module MiMoFlow
  CLASSES = %i[File FileTest Dir IO Time Process Signal Thread ENV ARGF STDIN STDOUT STDERR].freeze
  METHODS = %i[
    ` system exec spawn fork syscall trap open test select sleep gets readline readlines load require_relative
  ].freeze
  LIBRARIES = %w[json set].freeze

  def self.unavailable(what)
    "#{what} is not available: a workflow has no files, clock, processes or network. Ask an agent instead."
  end

  module SeededByTheRun
    def initialize(seed = Random.rand(2**32)) = super
  end

  def self.confine
    $stdout = $stderr = Printed.new
    $stdin, $VERBOSE = nil, false
    Random.prepend(SeededByTheRun)
    CLASSES.each { |name| Object.send(:remove_const, name) }
    Module.prepend(Module.new do
      def const_missing(name) = CLASSES.include?(name) ? raise(NameError, MiMoFlow.unavailable(name)) : super
    end)
    METHODS.each { |name| replace(name) { |*| raise NameError, MiMoFlow.unavailable(name == :` ? "`command`" : name) } }
    original = Kernel.method(:require)
    replace(:require) do |name|
      LIBRARIES.include?(name) ? original.call(name) : raise(LoadError, "A workflow can only require json and set")
    end
  end

  def self.replace(name, &body)
    Kernel.define_method(name, &body)
    Kernel.send(:module_function, name)
  end
end
