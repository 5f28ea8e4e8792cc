package dev.tarn.lineage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.http.Json;
import dev.tarn.lineage.Graph.RunState;
import dev.tarn.storage.Text;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;

/** Reads OpenLineage events. Facets other than those used here are ignored, and not stored. */
final class OpenLineageJson {
  private static final int MAX_TEXT = 2048;
  private static final int MAX_COLUMN_NAME = 512;
  private static final int MAX_COLUMNS = 20_000;

  /**
   * Matches the parts of a URL that may hold a password: the user info before the host, the same in
   * Oracle's JDBC form, and the parameters.
   */
  private static final Pattern PASSWORD =
      Pattern.compile("(?<=//)[^/@:?;]*:(?!\\d+([/?;,]|$)).*@|(?<=:thin:)[^@].*(?=@)|[?;].*");

  private OpenLineageJson() {}

  /** Returns nothing for a dataset event, which has no lineage in it. */
  static Optional<Event> read(JsonNode json) {
    String when = text(json, "eventTime", "the event", MAX_TEXT).strip();
    // Some Python producers leave the offset out.
    Instant time = Json.time("eventTime", when.matches(".*T[\\d:.]+") ? when + "Z" : when);
    if (!json.hasNonNull("job") && json.hasNonNull("dataset")) {
      name(json.path("dataset"), "dataset");
      return Optional.empty();
    }
    Event.Name job = name(json.path("job"), "job");
    List<Event.Dataset> outputs =
        items(json, "outputs").map(output -> dataset(output, columns(output))).toList();
    if (outputs.stream().mapToInt(output -> output.columns().size()).sum() > MAX_COLUMNS) {
      throw refusal("it maps over " + MAX_COLUMNS + " columns. Leave out its columnLineage facets");
    }
    return Optional.of(
        new Event(
            json.hasNonNull("run")
                ? text(json.path("run"), "runId", "run", MAX_TEXT).strip().toLowerCase(Locale.ROOT)
                : job + " at " + time,
            job,
            state(json.path("eventType").asText("")),
            time,
            items(json, "inputs").map(input -> dataset(input, List.of())).toList(),
            outputs));
  }

  private static RunState state(String eventType) {
    return switch (eventType.strip().toUpperCase(Locale.ROOT)) {
      case "", "OTHER" -> RunState.UNKNOWN;
      case "START", "RUNNING" -> RunState.RUNNING;
      case "COMPLETE" -> RunState.COMPLETED;
      case "ABORT" -> RunState.ABORTED;
      case "FAIL" -> RunState.FAILED;
      default ->
          throw refusal(
              "its eventType is "
                  + Text.quote(eventType)
                  + ". Give START, RUNNING, COMPLETE, ABORT, FAIL or OTHER");
    };
  }

  private static Event.Dataset dataset(JsonNode json, List<Event.Derivation> columns) {
    return new Event.Dataset(
        name(json, "a dataset"),
        items(json.at("/facets/symlinks"), "identifiers")
            .map(symlink -> name(symlink, "a symlink"))
            .toList(),
        json.at("/facets/catalog/warehouseUri").asText(""),
        columns);
  }

  private static List<Event.Derivation> columns(JsonNode output) {
    return output
        .at("/facets/columnLineage/fields")
        .propertyStream()
        .flatMap(
            column ->
                items(column.getValue(), "inputFields")
                    .map(
                        input ->
                            new Event.Derivation(
                                name(input, "an input field"),
                                new Event.Mapping(
                                    text(input, "field", "an input field", MAX_COLUMN_NAME),
                                    checked(column.getKey(), "a column's name", MAX_COLUMN_NAME),
                                    transformation(input)))))
        .toList();
  }

  private static String transformation(JsonNode input) {
    return checked(
        items(input, "transformations")
            .map(one -> one.path(one.hasNonNull("subtype") ? "subtype" : "type").asText(""))
            .distinct()
            .collect(Collectors.joining(", ")),
        "a column's transformations",
        MAX_COLUMN_NAME);
  }

  /** A namespace is often a database's URL, so any password in it is removed. */
  private static Event.Name name(JsonNode json, String owner) {
    return new Event.Name(
        PASSWORD.matcher(text(json, "namespace", owner, MAX_TEXT).strip()).replaceAll(""),
        text(json, "name", owner, MAX_TEXT));
  }

  private static Stream<JsonNode> items(JsonNode json, String field) {
    if (json.hasNonNull(field) && !json.path(field).isArray()) {
      throw refusal(field + " must be an array");
    }
    return json.path(field).valueStream();
  }

  private static String text(JsonNode json, String field, String owner, int limit) {
    if (!json.path(field).isTextual()) {
      throw refusal(owner + " needs the string " + field);
    }
    return checked(json.path(field).asText(), "the " + field + " of " + owner, limit);
  }

  /**
   * Replaces control characters with spaces, because a job may be named after several lines of SQL.
   */
  private static String checked(String text, String what, int limit) {
    if (text.length() > limit) {
      throw refusal(what + " is over " + limit + " characters long. Shorten it");
    }
    return text.replaceAll("[\\p{Cc}\\p{Cs}]", " ");
  }

  private static BadRequestException refusal(String reason) {
    return new BadRequestException("Cannot read the OpenLineage event: %s.", reason);
  }
}
