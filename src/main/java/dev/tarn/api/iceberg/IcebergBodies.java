package dev.tarn.api.iceberg;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.table.commit.NewTable;
import dev.tarn.table.commit.TableUpdate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.util.JsonUtil;

/**
 * Reads the bodies of Iceberg's requests. Iceberg binds some with Jackson, which checks too little.
 */
final class IcebergBodies {
  private IcebergBodies() {}

  static NamespaceName namespace(CatalogName catalog, JsonNode json) {
    return new NamespaceName(catalog, JsonUtil.getStringList("namespace", json));
  }

  static EntryName identifier(CatalogName catalog, String field, JsonNode json) {
    JsonNode identifier = JsonUtil.get(field, json);
    return new EntryName(namespace(catalog, identifier), JsonUtil.getString("name", identifier));
  }

  static Map<String, String> optionalMap(String field, JsonNode json) {
    return json.hasNonNull(field) ? JsonUtil.getStringMap(field, json) : Map.of();
  }

  static boolean flag(String field, JsonNode json) {
    return json.hasNonNull(field) && JsonUtil.getBool(field, json);
  }

  static NewTable newTable(NamespaceName namespace, JsonNode json) {
    EntryName name = new EntryName(namespace, JsonUtil.getString("name", json));
    Schema schema = SchemaParser.fromJson(JsonUtil.get("schema", json));
    return new NewTable(
        name,
        schema,
        withId(json, "partition-spec", "spec-id", 0)
            .map(spec -> PartitionSpecParser.fromJson(spec).bind(schema))
            .orElse(PartitionSpec.unpartitioned()),
        withId(
                json,
                "write-order",
                "order-id",
                json.path("write-order").path("fields").isEmpty() ? 0 : 1)
            .map(order -> SortOrderParser.fromJson(order).bind(schema))
            .orElse(SortOrder.unsorted()),
        JsonUtil.getStringOrNull("location", json),
        optionalMap("properties", json));
  }

  /**
   * The specification lets a client leave out the ids that the server assigns; the parsers do not.
   */
  private static Optional<JsonNode> withId(JsonNode json, String field, String idField, int id) {
    if (json.get(field) instanceof ObjectNode part && !part.hasNonNull(idField)) {
      part.put(idField, id);
    }
    return Optional.ofNullable(json.get(field)).filter(part -> !part.isNull());
  }

  static UpdateTableRequest update(JsonNode json) {
    // Iceberg's parser treats a misspelt "updates" or "requirements" as an empty list, so require
    // them here.
    JsonUtil.get("updates", json);
    if (!json.has("requirements") && json.size() > (json.has("identifier") ? 2 : 1)) {
      JsonUtil.get("requirements", json);
    }
    return UpdateTableRequestParser.fromJson(json);
  }

  static TableUpdate tableUpdate(EntryName name, JsonNode json) {
    UpdateTableRequest request = update(json);
    if (json.hasNonNull("identifier")
        && !identifier(name.namespace().catalog(), "identifier", json).equals(name)) {
      throw new BadRequestException(
          "Cannot commit to %s: the body's identifier names another table. Make the two agree.",
          name);
    }
    return new TableUpdate(name, request.requirements(), request.updates());
  }

  static List<TableUpdate> transaction(CatalogName catalog, JsonNode json) {
    return JsonUtil.getObjectList(
        "table-changes",
        json,
        change -> tableUpdate(identifier(catalog, "identifier", change), change));
  }
}
