package dev.tarn.cli.catalog;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.cli.client.ClientCommand;
import dev.tarn.cli.client.Failure;
import dev.tarn.cli.client.Levels;
import dev.tarn.cli.client.ResourceName;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tarn health}. */
@Command(
    name = "health",
    description = "Rank a catalog's tables by what is wrong with them, with advice.")
public final class HealthCommand extends ClientCommand implements Runnable {
  /** One finding of one table, which is named as other commands take it. */
  record Row(
      String namespace, String table, String severity, String kind, String detail, String advice) {}

  @Parameters(paramLabel = "CATALOG", arity = "0..1", description = "The catalog.")
  @Nullable String argument;

  @Option(names = "--catalog", paramLabel = "CATALOG", description = "The same, as a flag.")
  @Nullable String flag;

  @Option(
      names = "--limit",
      paramLabel = "N",
      defaultValue = "50",
      description = "At most this many tables (default: 50).")
  int limit;

  @Override
  public void run() {
    if (limit < 1) {
      throw new Failure.Usage("Give a --limit of 1 or more");
    }
    if (argument != null && flag != null) {
      throw new Failure.Usage("Name the catalog once");
    }
    ResourceName catalog =
        ResourceName.of(
            ResourceName.Kind.CATALOG, argument != null ? argument : flag, connection::project);
    long wanted = limit + 1L;
    List<JsonNode> tables =
        client().list(catalog.tarnPath() + "/health?pageSize=" + wanted, "tables", wanted);
    output.rows(
        tables.stream().limit(limit).flatMap(HealthCommand::rows).toList(),
        "namespace",
        "table",
        "severity",
        "kind",
        "detail",
        "advice");
    if (tables.isEmpty()) {
      output.note("No table that you can see in " + catalog + " has a finding.");
    } else if (tables.size() > limit) {
      output.note("More tables have findings than these. Raise --limit.");
    }
  }

  private static Stream<Row> rows(JsonNode table) {
    String levels =
        table.path("namespace").valueStream().map(JsonNode::asText).collect(joining("\u001f"));
    return table
        .path("findings")
        .valueStream()
        .map(
            finding ->
                new Row(
                    Levels.print(levels),
                    table.path("name").asText(),
                    finding.path("severity").asText(),
                    finding.path("kind").asText(),
                    finding.path("detail").asText(),
                    finding.path("advice").asText()));
  }
}
