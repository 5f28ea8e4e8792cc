package dev.tarn.cli.client;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import dev.tarn.storage.Text;
import java.util.List;
import java.util.regex.Pattern;

/** A namespace's levels as they are typed: joined by dots, and quoted by backticks as in Spark. */
public final class Levels {
  /** What joins them in the Iceberg API. */
  private static final String SEPARATOR = "\u001f";

  private static final String BARE = "[^.`]++";
  private static final String LEVEL = "(?:`(?:[^`]|``)++`|" + BARE + ")";

  private Levels() {}

  public static String parse(String typed) {
    if (!typed.matches(LEVEL + "(?:\\." + LEVEL + ")*+")) {
      throw new Failure.Usage(
          "Cannot read the namespace "
              + Text.quote(typed)
              + ": join levels with dots, and put backticks around a level that holds one");
    }
    return Pattern.compile(LEVEL)
        .matcher(typed)
        .results()
        .map(match -> unquote(match.group()))
        .collect(joining(SEPARATOR));
  }

  public static String print(String joined) {
    return split(joined).stream()
        .map(level -> level.matches(BARE) ? level : "`" + level.replace("`", "``") + "`")
        .collect(joining("."));
  }

  public static List<String> split(String joined) {
    return Splitter.on(SEPARATOR).splitToList(joined);
  }

  /** Joins the levels in a reply's array. */
  public static String join(JsonNode levels) {
    return join(levels.valueStream().map(JsonNode::asText).toList());
  }

  public static String join(List<String> levels) {
    return String.join(SEPARATOR, levels);
  }

  private static String unquote(String level) {
    return level.startsWith("`")
        ? level.substring(1, level.length() - 1).replace("``", "`")
        : level;
  }
}
