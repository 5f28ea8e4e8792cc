package dev.tarn.http;

import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestServer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.util.JsonUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Only Tarn's own bugs may give a 500. This takes a valid request, damages one value in it at a
 * time, and so finds input that Iceberg's parsers let through and Tarn's code trips over.
 */
@Tag("slow")
class DamagedBodyTest {
  private static final Lake LAKE = TestServer.shared().newLocalLake();
  private static final String VIEWS = "/namespaces/ns/views";
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static final List<String> DAMAGE = List.of("null", "-7", "``", "{}");

  private static final String SCHEMA =
      "{`type`:`struct`,`schema-id`:0,`fields`:[{`id`:1,`name`:`NAME`,`type`:`long`,`required`:false}]}";
  private static final String SPEC =
      "{`spec-id`:0,`fields`:[{`source-id`:1,`field-id`:1000,`name`:`NAME_b`,`transform`:`bucket[2]`}]}";
  private static final String ORDER =
      "{`order-id`:1,`fields`:[{`source-id`:1,`transform`:`identity`,`direction`:`asc`,`null-order`:`nulls-first`}]}";
  private static final String VERSION =
      "{`version-id`:1,`timestamp-ms`:1,`schema-id`:0,`summary`:{`a`:`NAME`},`default-namespace`:[`ns`],"
          + "`representations`:[{`type`:`sql`,`sql`:`select NAME`,`dialect`:`spark`}]}";
  private static final String EVOLVE =
      """
      {`action`:`add-schema`,`schema`:%s}, {`action`:`set-current-schema`,`schema-id`:-1},
      {`action`:`add-spec`,`spec`:%s}, {`action`:`set-default-spec`,`spec-id`:-1},
      {`action`:`add-sort-order`,`sort-order`:%s}, {`action`:`set-default-sort-order`,`sort-order-id`:1}
      """
          .formatted(SCHEMA, SPEC, ORDER);

  @Test
  void aNewTable() {
    damage(
        name -> TABLES,
        "{`name`:`NAME`,`schema`:%s,`partition-spec`:%s,`write-order`:%s,`properties`:{`a`:`b`}}"
            .formatted(SCHEMA, SPEC, ORDER));
  }

  @Test
  void aCommitThatCreatesATable() {
    damage(
        name -> TABLES + "/" + name,
        """
        {`requirements`:[{`type`:`assert-create`}],
         `updates`:[{`action`:`assign-uuid`,`uuid`:`UUID`}, %s, {`action`:`set-location`,`location`:`%s/ns/NAME`}]}
        """
            .formatted(EVOLVE, LAKE.location()));
  }

  @Test
  void aTransaction() {
    LAKE.create("t").ok();
    damage(
        name -> "/transactions/commit",
        """
        {`table-changes`:[{`identifier`:{`namespace`:[`ns`],`name`:`t`},
          `requirements`:[{`type`:`assert-ref-snapshot-id`,`ref`:`main`,`snapshot-id`:null}],
          `updates`:[%s, {`action`:`set-properties`,`updates`:{`a`:`NAME`}},
            {`action`:`remove-snapshot-ref`,`ref-name`:`b`}]}]}
        """
            .formatted(EVOLVE));
  }

  @Test
  void aNewView() {
    damage(
        name -> VIEWS,
        "{`name`:`NAME`,`schema`:%s,`view-version`:%s,`properties`:{}}".formatted(SCHEMA, VERSION));
  }

  @Test
  void aViewCommit() {
    LAKE.api().post(VIEWS, Lake.view("v")).ok();
    damage(
        name -> VIEWS + "/v",
        """
        {`requirements`:[],`updates`:[{`action`:`add-schema`,`schema`:%s},
          {`action`:`add-view-version`,`view-version`:%s}, {`action`:`set-current-view-version`,`view-version-id`:-1}]}
        """
            .formatted(SCHEMA, VERSION));
  }

  private static void damage(UnaryOperator<String> path, String template) {
    JsonNode whole = parse(template);
    Function<JsonNode, Api.Response> send =
        body -> {
          String name = "n" + NAMES.incrementAndGet();
          return LAKE.api()
              .post(
                  path.apply(name),
                  body.toString()
                      .replace("NAME", name)
                      .replace("UUID", UUID.randomUUID().toString()));
        };
    Api.Response undamaged = send.apply(whole);
    assertThat(undamaged.status()).as(undamaged.text()).isIn(200, 204);
    assertThat(damaged(whole).filter(body -> send.apply(body).status() >= 500)).isEmpty();
  }

  /** Every copy of the value in which one part is left out or replaced. */
  private static Stream<JsonNode> damaged(JsonNode value) {
    Stream<JsonNode> inside = Stream.empty();
    if (value instanceof ObjectNode object) {
      inside =
          object
              .propertyStream()
              .flatMap(
                  field ->
                      Stream.concat(
                          Stream.<JsonNode>of(object.deepCopy().without(field.getKey())),
                          damaged(field.getValue())
                              .map(part -> object.deepCopy().<JsonNode>set(field.getKey(), part))));
    } else if (value instanceof ArrayNode array) {
      inside =
          IntStream.range(0, array.size())
              .boxed()
              .flatMap(
                  i ->
                      Stream.concat(Stream.of(MissingNode.getInstance()), damaged(array.get(i)))
                          .map(
                              part -> {
                                ArrayNode copy = array.deepCopy();
                                copy.remove(i);
                                return part.isMissingNode() ? copy : copy.insert(i, part);
                              }));
    }
    return Stream.concat(DAMAGE.stream().map(DamagedBodyTest::parse), inside);
  }

  private static JsonNode parse(String json) {
    return JsonUtil.parse(json.replace('`', '"'), node -> node);
  }
}
