# The script and each item of a batch run in a fiber of their own, one at a time and in a fixed order.

module MiMoFlow
  class Branch
    READY = [] # branches that can go on, each with what it waited for
    WAITING = {} # by call id
    ALIVE = {}
    # A fiber takes 0.2 MB. Past this many, a batch starts an item only when one of its own has ended.
    MOST_ALIVE = 256

    class << self
      attr_accessor :current

      def run_until_idle
        until READY.empty?
          branch, value = READY.shift
          branch.resume(value)
        end
      end
    end

    # The line of the batch that it belongs to.
    attr_reader :line

    # `ended` is given the value and the error.
    def initialize(work, line = 0, &ended)
      @line = line
      ALIVE[self] = true
      @fiber = Fiber.new do
        value = work.call
      rescue Exception => error
        ended.call(nil, error)
      else
        ended.call(value, nil)
      end
      READY << [self, nil]
    end

    def resume(value)
      Branch.current = self
      @fiber.resume(value) if ALIVE.key?(self)
    end

    def await(id)
      WAITING[@call = id] = self
      Fiber.yield
    end

    # The first item that raises fails the batch, and ends the others.
    def batch(items, work)
      results, started, line = Array.new(items.size), 0, MiMoFlow.line
      @inner = {}
      until started == items.size && @inner.empty?
        while started < items.size && (@inner.empty? || ALIVE.size < MOST_ALIVE)
          start(started, items[started], work, line, results)
          started += 1
        end
        @woken = @error = nil
        Fiber.yield
        raise @error if @error
      end
      results
    end

    def drop
      ALIVE.delete(self)
      MiMoFlow.emit(type: "Dropped", id: @call) if WAITING.delete(@call)
      @inner&.each_value(&:drop)
    end

    private

    def start(index, item, work, line, results)
      @inner[index] = Branch.new(-> { work.call(item) }, line) do |value, error|
        results[index] = value
        @inner.delete(index).drop
        @inner.each_value(&:drop) if (@error = error)
        READY << [self, nil] unless @woken
        @woken = true
      end
    end
  end
end
