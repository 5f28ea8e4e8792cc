package dev.tarn.api.google;

import static dev.tarn.http.Route.get;
import static dev.tarn.http.Route.post;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.access.Members;
import dev.tarn.access.Permission;
import dev.tarn.access.PredefinedRole;
import dev.tarn.access.Resource;
import dev.tarn.access.iam.Policies;
import dev.tarn.access.iam.Policy;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.catalog.Resolver;
import dev.tarn.http.Json;
import dev.tarn.http.ProtoJson;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import dev.tarn.read.CatalogReader;
import dev.tarn.storage.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;

/** IAM policies, on Google's paths. */
public record IamRoutes(Resolver resolver, CatalogReader reader, Policies policies) {
  private static final String IAM_CATALOG = "/v1/{prefix}";
  private static final String IAM_NAMESPACE = IAM_CATALOG + "/namespaces/{namespace}";

  public List<Route> routes() {
    return Stream.of(
            routes(
                "/v1/projects/{project}",
                request -> Resource.project(CatalogName.project(request))),
            routes(
                IAM_CATALOG,
                request ->
                    resolver
                        .visibleCatalog(request.caller(), CatalogName.from(request))
                        .resource()),
            routes(IAM_NAMESPACE, this::namespace),
            routes(IAM_NAMESPACE + "/tables/{table}", request -> entry(request, Kind.TABLE)),
            routes(IAM_NAMESPACE + "/views/{view}", request -> entry(request, Kind.VIEW)))
        .flatMap(List::stream)
        .toList();
  }

  private List<Route> routes(String path, Function<Request, Resource> resource) {
    return List.of(
        get(
            path + ":getIamPolicy",
            request -> write(policies.get(request.caller(), resource.apply(request)))),
        post(
            path + ":setIamPolicy",
            request ->
                write(
                    policies.set(
                        request.caller(),
                        resource.apply(request),
                        request.body(IamRoutes::policy)))),
        post(path + ":testIamPermissions", request -> test(request, resource.apply(request)))
            .with(Route.Trait.ANY_REGION));
  }

  private Resource namespace(Request request) {
    return reader.grantable(request.caller(), NamespaceName.from(request)).resource();
  }

  private Resource entry(Request request, Kind kind) {
    return reader.grantable(request.caller(), kind, EntryName.from(request, kind)).resource();
  }

  private Reply test(Request request, Resource resource) {
    List<Permission> asked =
        request
            .body(json -> new ProtoJson(json, List.of("permissions")).texts("permissions"))
            .stream()
            .map(Permission::parse)
            .toList();
    return Reply.json(
        Json.object()
            .putPOJO(
                "permissions",
                policies.test(request.caller(), resource, asked).stream()
                    .map(Permission::toString)
                    .toList()));
  }

  private static Policy policy(JsonNode body) {
    ProtoJson request = new ProtoJson(body, List.of("policy", "updateMask"));
    if (!request.has("policy")) {
      throw new BadRequestException(
          "Cannot set a policy: the body has none. Send {\"policy\": {\"bindings\": [...]}}.");
    }
    String mask = Json.fold(request.text("updateMask"));
    ProtoJson policy =
        new ProtoJson(
            request.get("policy"), List.of("version", "etag", "bindings", "auditConfigs"));
    if (!policy.list("auditConfigs").isEmpty() || !(mask.isEmpty() || mask.contains("bindings"))) {
      throw new BadRequestException(
          "Cannot set anything but a policy's bindings: Tarn always audits. Leave the rest out.");
    }
    Map<String, Set<String>> bindings = new TreeMap<>();
    for (JsonNode item : policy.list("bindings")) {
      ProtoJson binding = new ProtoJson(item, List.of("role", "members", "condition"));
      String typed = binding.text("role").strip();
      if (binding.has("condition") || !Text.isPrintable(typed)) {
        throw new BadRequestException(
            "Cannot grant %s: Tarn takes no conditions, and no control characters. Grant it on a narrower resource.",
            Text.quote(typed));
      }
      String role = PredefinedRole.named(typed).map(PredefinedRole::toString).orElse(typed);
      bindings
          .computeIfAbsent(role, unused -> new TreeSet<>())
          .addAll(binding.texts("members").stream().map(Members::parse).toList());
    }
    return new Policy(policy.text("etag").strip(), bindings);
  }

  private static Reply write(Policy policy) {
    ObjectNode json = Json.object().put("version", 1).put("etag", policy.etag());
    ArrayNode bindings = json.putArray("bindings");
    policy
        .bindings()
        .forEach(
            (role, members) -> bindings.addObject().put("role", role).putPOJO("members", members));
    return Reply.json(json);
  }
}
