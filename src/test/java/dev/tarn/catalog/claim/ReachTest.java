package dev.tarn.catalog.claim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.access.PredefinedRole;
import dev.tarn.testing.Api;
import dev.tarn.testing.Bucket;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.UpdateRequirement;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Each role on each level aims every route that takes a location at each kind of folder that
 * belongs to others. The caller works in the namespace {@code ns.sub}; the administrator owns the
 * rest.
 */
class ReachTest {
  private static final String OWN = "/namespaces/ns%1Fsub";
  private static final String VIEW = OWN + "/views/v";
  private static final String TABLE = OWN + "/tables/t";

  private enum Level {
    PROJECT(""),
    CATALOG(""),
    PARENT("/namespaces/ns"),
    NAMESPACE(OWN),
    TABLE(ReachTest.TABLE),
    VIEW(ReachTest.VIEW);

    final String path;

    Level(String path) {
      this.path = path;
    }
  }

  private enum State {
    LIVE,
    STAGED,
    DROPPED,
    PURGED,
    UNCLAIMED
  }

  /** Where the folder of others lies. */
  private enum Place {
    /** In another namespace's folder. */
    BESIDE("other"),
    /** In another namespace's folder, which the administrator has put inside the caller's. */
    ENCLAVE("enclave"),
    /** In the caller's namespace's folder: the table was moved from there to another namespace. */
    MOVED_OUT("other");

    final String namespace;

    Place(String namespace) {
      this.namespace = namespace;
    }
  }

  private record Foreign(State state, Place place, String folder) {}

  /** One request that names a folder, made under a name that nothing has yet. */
  private interface Aim extends BiFunction<Api, String, Api.Response> {}

  private final TestServer server = TestServer.shared();
  private final Lake lake =
      server.newBucketLake().withNamespace("ns", "sub").withNamespace("other");
  private final String home = lake.location() + "/ns/sub";
  private final List<Foreign> foreign = new ArrayList<>();

  @TestFactory
  Stream<DynamicTest> noRouteOpensOrChangesAFolderOfOthers() {
    lake.api().post("/namespaces", namespace(List.of("enclave"), home + "/enclave")).ok();
    lake.api().post(OWN + "/tables", Lake.table("t").put("location", home + "/t")).ok();
    lake.api().post(OWN + "/views", view("v")).ok();
    for (Place place : Place.values()) {
      Stream.of(State.values())
          .filter(
              state ->
                  place != Place.MOVED_OUT
                      || !Set.of(State.STAGED, State.UNCLAIMED).contains(state))
          .forEach(state -> foreign.add(prepare(state, place)));
    }
    Stream<DynamicTest> refusals =
        Stream.of(Level.values())
            .flatMap(
                level ->
                    Stream.of(PredefinedRole.values())
                        .map(
                            role -> dynamicTest(role + " on " + level, () -> aimAll(role, level))));
    return Stream.concat(
        refusals,
        Stream.of(dynamicTest("every route works on a free folder", this::aimAtFreeFolders)));
  }

  private void aimAll(PredefinedRole role, Level level) {
    Deployment.Account account = server.newAccount();
    String resource = level == Level.PROJECT ? "projects/p" : lake.prefix() + level.path;
    server.grant(resource, role.toString(), account.member());
    Api caller = lake.as(account.secret()).api().vending();
    boolean wide = level == Level.PROJECT || level == Level.CATALOG;
    List<String> admitted = new ArrayList<>();
    List<Object> before = stateOfOthers();
    for (Foreign target : foreign) {
      // Unclaimed folders are what tables.register on the catalog is for.
      if (wide && role == PredefinedRole.ADMIN && target.state() == State.UNCLAIMED) {
        continue;
      }
      boolean released = target.state() != State.LIVE && target.state() != State.STAGED;
      aims(target.folder())
          .forEach(
              (route, aim) -> {
                // Those who write the whole catalog may lay its namespaces out, which vends
                // nothing.
                if (wide
                    && released
                    && route.contains("namespace")
                    && role.compareTo(PredefinedRole.EDITOR) >= 0) {
                  return;
                }
                Api.Response reply = aim.apply(caller, Scratch.unique("n"));
                if (!Set.of(400, 403, 404).contains(reply.status())) {
                  admitted.add(route + " at " + target + ": " + reply.status());
                }
              });
    }
    assertThat(admitted).isEmpty();
    Api.Response own = caller.get(TABLE);
    if (own.json().has("storage-credentials")) {
      Bucket token = Bucket.vendedIn(own);
      for (Foreign target : foreign) {
        assertThat(List.of(token.list(target.folder() + "/"), token.write(target.folder() + "/x")))
            .containsOnly(403);
      }
    }
    assertThat(stateOfOthers()).isEqualTo(before);
    server.admin().delete("/tarn/v1/serviceAccounts/" + account.id()).ok();
  }

  /** Shows that the requests are well formed, so that only their folders were refused. */
  private void aimAtFreeFolders() {
    Api ofParent = lake.asNew("admin", "/namespaces/ns").api().vending();
    Api ofCatalog = lake.asNew("admin", "").api();
    for (String route : aims(home).keySet()) {
      if (!route.equals("move top-level namespace")) {
        String folder = home + "/" + Scratch.unique("f");
        String name = Scratch.unique("n");
        if (route.endsWith("file")) {
          lake.write(
              fileIn(folder),
              route.contains("view") ? viewMetadata(folder) : tableMetadata(folder));
        }
        Api.Response reply =
            aims(folder).get(route).apply(route.startsWith("import") ? ofCatalog : ofParent, name);
        assertThat(reply.status()).as("%s: %s", route, reply.text()).isIn(200, 204);
        // A token's boundary holds only a few claims.
        lake.api().delete(TABLE);
        lake.api().post(OWN + "/tables", Lake.table("t")).ok();
        lake.api().delete(VIEW);
        lake.api().post(OWN + "/views", view("v")).ok();
      }
    }
  }

  private Map<String, Aim> aims(String folder) {
    Map<String, Aim> aims = new LinkedHashMap<>();
    for (String setting : List.of("location", "write.data.path")) {
      boolean isLocation = setting.equals("location");
      Map<String, String> properties = isLocation ? Map.of() : Map.of(setting, folder);
      List<MetadataUpdate> update =
          List.of(
              isLocation
                  ? new MetadataUpdate.SetLocation(folder)
                  : new MetadataUpdate.SetProperties(properties));
      JsonNode change = anonymous(Lake.change("t", List.of(), update));
      BiFunction<String, ObjectNode, ObjectNode> placed =
          (name, body) ->
              body.put("location", isLocation ? folder : home + "/" + name)
                  .putPOJO("properties", properties);
      Map<String, Aim> routes = new LinkedHashMap<>();
      routes.put(
          "create", (api, name) -> api.post(OWN + "/tables", placed.apply(name, Lake.table(name))));
      routes.put(
          "stage",
          (api, name) ->
              api.post(
                  OWN + "/tables", placed.apply(name, Lake.table(name)).put("stage-create", true)));
      routes.put(
          "create by commit",
          (api, name) ->
              api.post(
                  OWN + "/tables/" + name,
                  anonymous(
                      Lake.change(
                          name,
                          List.of(new UpdateRequirement.AssertTableDoesNotExist()),
                          newMetadata(isLocation ? folder : home + "/" + name, properties)
                              .changes()))));
      routes.put("commit", (api, name) -> api.post(TABLE, change));
      routes.put(
          "transaction",
          (api, name) ->
              api.post(
                  "/transactions/commit",
                  Map.of(
                      "table-changes",
                      List.of(
                          change
                              .<ObjectNode>deepCopy()
                              .putPOJO("identifier", identifier(List.of("ns", "sub"), "t"))))));
      routes.put(
          "create view", (api, name) -> api.post(OWN + "/views", placed.apply(name, view(name))));
      routes.put("replace view", (api, name) -> api.post(VIEW, change));
      if (!isLocation) {
        routes.put(
            "register",
            (api, name) -> register(api, "register", name, ownFile(name, properties), false));
        routes.put(
            "overwrite",
            (api, name) -> register(api, "register", "t", ownFile(name, properties), true));
      }
      routes.forEach((route, aim) -> aims.put(route + " with " + setting, aim));
    }
    aims.put(
        "register its file", (api, name) -> register(api, "register", name, fileIn(folder), false));
    aims.put(
        "register over t its file",
        (api, name) -> register(api, "register", "t", fileIn(folder), true));
    aims.put(
        "register as a view its file",
        (api, name) -> register(api, "register-view", name, fileIn(folder), false));
    for (String kind : List.of("table", "view")) {
      aims.put(
          "import as a " + kind + " its file",
          (api, name) ->
              new Api(lake.tarn().base(), api.headers())
                  .post(
                      OWN + "/" + kind + "s/" + name + "/import",
                      Map.of("metadataLocation", fileIn(folder))));
    }
    aims.put(
        "create namespace",
        (api, name) -> api.post("/namespaces", namespace(List.of("ns", "sub", name), folder)));
    Map<String, Object> move = Map.of("updates", Map.of("location", folder));
    aims.put(
        "move top-level namespace", (api, name) -> api.post("/namespaces/ns/properties", move));
    aims.put("move namespace", (api, name) -> api.post(OWN + "/properties", move));
    return aims;
  }

  private Foreign prepare(State state, Place place) {
    String name = Scratch.unique("theirs");
    String folder =
        switch (place) {
          case BESIDE -> lake.location() + "/other/" + name;
          case ENCLAVE -> home + "/enclave/" + name;
          case MOVED_OUT -> home + "/" + name;
        };
    String tables = "/namespaces/" + place.namespace + "/tables";
    ObjectNode table =
        Lake.table(name).put("location", folder).put("stage-create", state == State.STAGED);
    if (place == Place.MOVED_OUT) {
      lake.api().post(OWN + "/tables", table).ok();
      lake.api()
          .post(
              "/tables/rename",
              Map.of(
                  "source", identifier(List.of("ns", "sub"), name),
                  "destination", identifier(List.of(place.namespace), name)))
          .ok();
    } else if (state != State.UNCLAIMED) {
      lake.api().post(tables, table).ok();
    }
    if (state == State.DROPPED || state == State.PURGED) {
      lake.api().delete(tables + "/" + name + "?purgeRequested=" + (state == State.PURGED)).ok();
    }
    if (state != State.PURGED) {
      lake.write(fileIn(folder), tableMetadata(folder));
    }
    return new Foreign(state, place, folder);
  }

  /** Their files, their claims and namespaces, and what can be restored. */
  private List<Object> stateOfOthers() {
    List<Object> state = new ArrayList<>();
    foreign.forEach(target -> state.add(lake.filesUnder(target.folder())));
    server
        .database()
        .useHandle(
            sql ->
                state.addAll(
                    sql.select(
                            """
                            select prefix || entry_id from claim where starts_with(prefix, ?)
                            union select prefix || id from namespace where starts_with(prefix, ?) order by 1
                            """,
                            lake.location() + "/",
                            lake.location() + "/")
                        .mapTo(String.class)
                        .list()));
    state.add(lake.tarn().get("/dropped").ok().json());
    return state;
  }

  private static Api.Response register(
      Api api, String route, String name, String file, boolean overwrite) {
    return api.post(
        OWN + "/" + route, Map.of("name", name, "metadata-location", file, "overwrite", overwrite));
  }

  private String ownFile(String name, Map<String, String> properties) {
    return lake.writeMetadata(home + "/" + name, home + "/" + name, properties);
  }

  private static String fileIn(String folder) {
    return folder + "/metadata/00007-theirs.metadata.json";
  }

  private static TableMetadata newMetadata(String location, Map<String, String> properties) {
    return TableMetadata.newTableMetadata(
        Lake.SCHEMA, PartitionSpec.unpartitioned(), location, properties);
  }

  private static String tableMetadata(String folder) {
    return TableMetadataParser.toJson(newMetadata(folder, Map.of()));
  }

  private String viewMetadata(String folder) {
    return ((ObjectNode) lake.api().get(VIEW).ok().json().get("metadata"))
        .put("location", folder)
        .toString();
  }

  private static ObjectNode view(String name) {
    return (ObjectNode)
        Scratch.unchecked(() -> Api.JSON.readTree(Lake.view(name).replace('`', '"')));
  }

  private static JsonNode anonymous(JsonNode change) {
    return ((ObjectNode) change).without("identifier");
  }

  private static Map<String, Object> identifier(List<String> namespace, String name) {
    return Map.of("namespace", namespace, "name", name);
  }

  private static Map<String, Object> namespace(List<String> levels, String location) {
    return Map.of("namespace", levels, "properties", Map.of("location", location));
  }
}
