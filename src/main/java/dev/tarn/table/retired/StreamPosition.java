package dev.tarn.table.retired;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.storage.Text;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.JsonUtil;

/**
 * How far a streaming writer has got. It keeps this in the summaries of its snapshots, and after a
 * restart walks back through their parents to find what it must not write again.
 */
public record StreamPosition(String writer, String position) {
  private static final String KAFKA_OFFSETS = "kafka.connect.offsets.";

  public static Optional<StreamPosition> of(Snapshot snapshot) {
    Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
    String checkpoint = summary.get("flink.max-committed-checkpoint-id");
    if (checkpoint != null) {
      return Optional.of(
          new StreamPosition(
              "Flink job %s, operator %s"
                  .formatted(summary.get("flink.job-id"), summary.get("flink.operator-id")),
              checkpoint));
    }
    String epoch = summary.get("spark.sql.streaming.epochId");
    if (epoch != null) {
      return Optional.of(
          new StreamPosition("Spark query " + summary.get("spark.sql.streaming.queryId"), epoch));
    }
    return summary.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(KAFKA_OFFSETS))
        .findFirst()
        .map(
            entry ->
                new StreamPosition(
                    "Kafka Connect " + entry.getKey().substring(KAFKA_OFFSETS.length()),
                    entry.getValue()));
  }

  /** A position is one number, or for Kafka Connect a JSON object with an offset per partition. */
  boolean isPast(String earlier) {
    try {
      JsonNode now = JsonUtil.mapper().readTree(position);
      JsonNode then = JsonUtil.mapper().readTree(earlier);
      return now.isObject()
          ? now.propertyStream()
              .anyMatch(
                  offset -> offset.getValue().asLong() > then.path(offset.getKey()).asLong(-1))
          : now.asLong() > then.asLong();
    } catch (JsonProcessingException unknownForm) {
      return !position.equals(earlier);
    }
  }

  boolean isStorable() {
    return writer.length() <= 600 && Text.isStorable(writer + position);
  }
}
