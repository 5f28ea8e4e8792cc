package dev.tarn.table;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.EntryName;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Writes users' text into Spark SQL so that it stays text. */
public final class SparkSql {
  /** What would end a line or a statement for a tool that splits a script, or upset a terminal. */
  private static final Pattern UNSAFE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp};]");

  private SparkSql() {}

  /** A table's name within its catalog. */
  public static String identifier(EntryName table) {
    return Stream.concat(table.namespace().levels().stream(), Stream.of(table.name()))
        .map(part -> part.matches("[A-Za-z_]\\w*") ? part : quote(part))
        .collect(joining("."));
  }

  /** One part of a name. */
  public static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static String literal(String text) {
    // Spark expands ${...} before it parses a statement, even inside a string.
    String escaped = text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{");
    return "'" + UNSAFE.matcher(escaped).replaceAll(found -> unicodeEscapes(found.group())) + "'";
  }

  private static String unicodeEscapes(String text) {
    return Matcher.quoteReplacement(text.chars().mapToObj("\\u%04x"::formatted).collect(joining()));
  }
}
