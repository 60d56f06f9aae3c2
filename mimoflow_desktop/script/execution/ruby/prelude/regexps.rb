# octo's regular expressions also spell a named group (?P<name>...).

module MiMoFlow
  module NamedGroups
    def self.in_pattern(text) = text.gsub(/\\.|\(\?P</m) { |found| found == "(?P<" ? "(?<" : found }

    # Only in literals, so that a prompt that speaks of such a group stays as it is.
    def self.in_source(source)
      return source unless source.include?("(?P<")

      require "ripper"
      lines, open = source.lines, []
      patterns = Ripper.lex(source).select do |_, kind, _|
        open.push(kind) if kind == :on_regexp_beg || kind == :on_embexpr_beg
        open.pop if kind == :on_regexp_end || kind == :on_embexpr_end
        kind == :on_tstring_content && open.last == :on_regexp_beg
      end
      patterns.reverse.each_with_object(source.dup) do |((line, column), _, text), result|
        result.bytesplice(lines.first(line - 1).sum(&:bytesize) + column, text.bytesize, in_pattern(text))
      end
    end

    def initialize(pattern, *rest, **options)
      super(pattern.is_a?(String) ? NamedGroups.in_pattern(pattern) : pattern, *rest, **options)
    end
  end

  Regexp.prepend(NamedGroups)
end
