# What a script can call, with octo's conventions. A primitive only emits a call; the runtime does the work.

require "json"

module MiMoFlow
  TRAILER = "\n\n[worktree] "
  NO_BUDGET = 2**53 - 1

  def self.options(written)
    given = (written || {}).to_h.transform_keys(&:to_s).reject { |_, value| [nil, "", []].include?(value) }
    given["tools"] = given["tools"].split(",").map(&:strip) if given["tools"].is_a?(String)
    given["read_only"] = true if given["read_only"]
    given["schema"] = JSON.parse(given["schema"]) if given["schema"].is_a?(String)
    given
  rescue JSON::ParserError => error
    raise ArgumentError, "The option schema is not JSON: #{error.message}"
  end

  def self.reply(answer, structured)
    value, tree = answer.values_at("value", "worktree")
    text = structured ? JSON.generate(value) : value.to_s
    text = "[agent error] #{answer["failure"]}" if answer["failure"]
    return text unless tree

    place = %(on branch "#{tree["branch"]}" (checkout at #{tree["directory"]}))
    "#{text}#{TRAILER}The changes are #{place}.\n#{tree["diffstat"]}".rstrip
  end

  module WithoutTrailer
    def parse(text, *options) = super(text.is_a?(String) ? text.partition(TRAILER).first : text, *options)
  end
  JSON.singleton_class.prepend(WithoutTrailer)

  # Where `puts` and its like write.
  class Printed
    def write(*texts)
      MiMoFlow.emit(type: "Log", text: texts.join.chomp) unless texts.join.strip.empty?
    end
  end
end

def agent(prompt, opts = {})
  options = MiMoFlow.options(opts)
  MiMoFlow.reply(MiMoFlow.call("agent", prompt: prompt.to_s, options:), options.key?("schema"))
end

def skill(name, params = {}, opts = {})
  MiMoFlow.call("skill", name: name.to_s, params: params || {}, options: MiMoFlow.options(opts))["value"]
end

def recording(name, params = {}) = skill("recording:#{name}", params)

def parallel(items, &work)
  raise ArgumentError, "parallel needs a block" unless work
  raise TypeError, "A batch needs a list of items, not #{items.class}" unless items.is_a?(Enumerable)

  MiMoFlow::Branch.current.batch(items.to_a, work)
end

def pipeline(items, *stages) = parallel(items) { |item| stages.reduce(item) { |value, stage| stage.call(value) } }

def log(message) = MiMoFlow.emit(type: "Log", text: message.to_s)

def phase(title) = MiMoFlow.emit(type: "Phase", title: title.to_s)

def args = MiMoFlow.args

def budget_remaining = MiMoFlow.remaining
