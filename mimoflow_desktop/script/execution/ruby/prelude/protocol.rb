# The script's side of the protocol.

module MiMoFlow
  SCRIPT = "workflow.rb" # its name in backtraces
  SOURCE, SINK = $stdin.binmode, $stdout
  private_constant :SOURCE, :SINK
  @output, @last_id = [], 0

  class << self
    attr_reader :args

    def remaining = @total ? [@total - @spent, 0].max : NO_BUDGET

    def line(places = caller_locations)
      places&.find { |place| place.path == SCRIPT }&.lineno || Branch.current&.line || 0
    end

    def emit(message)
      @output << encode(message)
      nil
    end

    def call(kind, args)
      raise "The token budget is spent: #{@spent} of #{@total}" if remaining.zero?

      emit(type: "Call", id: @last_id += 1, kind:, args:, line:)
      answer = Branch.current.await(@last_id)
      answer["error"] ? raise(answer["error"]) : answer
    end

    def serve
      source = SOURCE.read(Integer(SOURCE.gets)).force_encoding("UTF-8")
      body = RubyVM::InstructionSequence.compile(NamedGroups.in_source(source), SCRIPT)
      confine
      report
      while (text = SOURCE.gets)
        receive(JSON.parse(text.force_encoding("UTF-8"), max_nesting: false), body)
        Branch.run_until_idle
        @end ||= encode(type: "Failure", cause: "stuck") if Branch::WAITING.empty?
        report
      end
    rescue SyntaxError => error
      @end = encode(type: "Failure", cause: "syntax", text: error.message)
      report
    rescue Exception => error
      @end = failure(error)
      report
    end

    # Called from outside once the interpreter has given up, while the script's frames still stand.
    def gave_up(cause)
      @end = encode(type: "Failure", cause:, line:)
      report
    end

    private

    def receive(message, body)
      srand(message["seed"])
      @spent = message["spent"]
      if message.key?("id")
        branch = Branch::WAITING.delete(message["id"])
        Branch::READY << [branch, message] if branch
      else
        @args, @total = message.values_at("args", "total")
        Branch.new(-> { encode(type: "Returned", value: body.eval) }) { |value, error| @end = value || failure(error) }
      end
    end

    def failure(error)
      cause = { NoMemoryError => "memory", SystemStackError => "stack" }.fetch(error.class, "error")
      text = "#{error.class}: #{error.message}"
      encode(type: "Failure", cause:, text:, line: line(error.backtrace_locations))
    end

    def encode(message)
      JSON.generate(message)
    rescue JSON::GeneratorError
      JSON.generate(scrubbed(message))
    end

    # Cutting text by bytes can leave half a character.
    def scrubbed(value)
      case value
      when String then value.dup.force_encoding("UTF-8").scrub
      when Array then value.map { |item| scrubbed(item) }
      when Hash then value.to_h { |key, item| [scrubbed(key), scrubbed(item)] }
      else value
      end
    end

    def report
      SINK.write(%({"output":[#{@output.join(",")}],"end":#{@end || "null"}}\n))
      SINK.flush
      @output.clear
    end
  end
end

MiMoFlow.serve
