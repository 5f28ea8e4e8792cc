package dev.tarn.api.google;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CaseFormat;
import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import dev.tarn.catalog.remote.FederationSettings;
import dev.tarn.catalog.remote.RemoteEndpoint;
import dev.tarn.catalog.remote.Secret;
import dev.tarn.federation.RefreshStatus;
import dev.tarn.http.Json;
import dev.tarn.http.ProtoJson;
import dev.tarn.storage.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/** A catalog's {@code federated-catalog-options}. */
public final class FederationJson {
  static final String FIELD = "federated-catalog-options";

  private static final String SECRET = "secret";
  private static final String READ_ONLY = "read-only-identity";
  private static final String REFRESH = "refresh-options";
  private static final String SCHEDULE = "refresh-schedule";
  private static final String INTERVAL = "refresh-interval";
  private static final String SCOPE = "refresh-scope";
  private static final String FILTERS = "namespace-filters";
  private static final String STATUS = "refresh-status";
  private static final String SECRET_NAME = "secret-name";

  /** Google's limit. */
  private static final int MAX_FILTERS = 32;

  /** The fields of each kind of remote. */
  private static final Map<String, List<String>> REMOTES =
      Stream.of(RemoteEndpoint.class.getAnnotation(JsonSubTypes.class).value())
          .collect(
              toMap(
                  JsonSubTypes.Type::name,
                  type ->
                      Stream.of(type.value().getRecordComponents())
                          .map(
                              field ->
                                  CaseFormat.LOWER_CAMEL.to(
                                      CaseFormat.LOWER_HYPHEN, field.getName()))
                          .toList(),
                  (a, b) -> a,
                  TreeMap::new));

  private final ProtoJson options;
  private final ProtoJson schedule;
  private final ProtoJson scope;

  FederationJson(JsonNode json) {
    options =
        new ProtoJson(
            json,
            Stream.concat(
                    REMOTES.keySet().stream(),
                    Stream.of(SECRET, READ_ONLY, REFRESH, STATUS, SECRET_NAME))
                .toList());
    ProtoJson refresh = new ProtoJson(options.get(REFRESH), List.of(SCHEDULE, SCOPE));
    schedule = new ProtoJson(refresh.get(SCHEDULE), List.of(INTERVAL));
    scope = new ProtoJson(refresh.get(SCOPE), List.of(FILTERS));
    if (options.has(SECRET_NAME)) {
      throw new BadRequestException(
          "Cannot use secret-name: Tarn does not read Secret Manager. Give secret, with token or with client_id and client_secret.");
    }
  }

  /** The secret is never written. */
  static ObjectNode write(FederationSettings federation, Optional<RefreshStatus> status) {
    ObjectNode json = FederationSettings.JSON.valueToTree(federation.remote());
    json.forEach(info -> ((ObjectNode) info).removeIf(value -> value.asText().isEmpty()));
    ObjectNode refresh = json.put(READ_ONLY, federation.readOnlyIdentity()).putObject(REFRESH);
    refresh.putObject(SCHEDULE).put(INTERVAL, federation.refreshSeconds() + "s");
    refresh.putObject(SCOPE).putPOJO(FILTERS, federation.namespaceFilters());
    status.ifPresent(
        last ->
            json.putObject(STATUS)
                .put("start-time", last.started().toString())
                .put("end-time", last.ended().toString())
                .putObject("status")
                .put("code", last.code())
                .put("message", last.message()));
    return json;
  }

  FederationSettings toNew() {
    return new FederationSettings(
        remote(null, (path, given) -> true),
        secret(),
        seconds(),
        filters(),
        options.flag(READ_ONLY));
  }

  /**
   * Changes the fields that the mask names or lies above; without a mask, those that the body has.
   * A reply has no secret, so one that is sent back keeps it.
   */
  FederationSettings applyTo(FederationSettings old, String updateMask) {
    List<String> paths =
        Splitter.on(',')
            .omitEmptyStrings()
            .trimResults()
            .splitToStream(updateMask.strip().equals("*") ? FIELD : updateMask)
            .map(path -> Json.fold(path) + ".")
            .toList();
    Set<String> unused =
        paths.stream()
            .filter(path -> path.startsWith(Json.fold(FIELD) + "."))
            .collect(Collectors.toCollection(TreeSet::new));
    BiPredicate<String, Boolean> changes =
        (field, given) -> {
          String full = Json.fold(FIELD + "." + field + ".");
          unused.removeIf(full::startsWith);
          return paths.isEmpty() ? given : paths.stream().anyMatch(full::startsWith);
        };
    boolean setsSecret =
        changes.test(SECRET, true)
            && (options.has(SECRET) || paths.contains(Json.fold(FIELD + "." + SECRET + ".")));
    FederationSettings changed =
        new FederationSettings(
            remote(old.remote(), changes),
            setsSecret ? secret() : old.secret(),
            changes.test(REFRESH + "." + SCHEDULE + "." + INTERVAL, schedule.has(INTERVAL))
                ? seconds()
                : old.refreshSeconds(),
            changes.test(REFRESH + "." + SCOPE + "." + FILTERS, scope.has(FILTERS))
                ? filters()
                : old.namespaceFilters(),
            changes.test(READ_ONLY, options.has(READ_ONLY))
                ? options.flag(READ_ONLY)
                : old.readOnlyIdentity());
    if (!unused.isEmpty()) {
      throw new BadRequestException(
          "Cannot update by the mask %s: it names a field that this kind of remote does not have.",
          Text.quote(updateMask));
    }
    return changed;
  }

  private RemoteEndpoint remote(
      @Nullable RemoteEndpoint old, BiPredicate<String, Boolean> changes) {
    JsonNode before = old == null ? Json.object() : FederationSettings.JSON.valueToTree(old);
    List<String> kinds =
        REMOTES.keySet().stream().filter(kind -> options.has(kind) || before.has(kind)).toList();
    if (kinds.size() != 1) {
      throw new BadRequestException(
          "Cannot use these %s: they take exactly one of %s, and a catalog keeps its kind.",
          FIELD, REMOTES.keySet());
    }
    String kind = kinds.get(0);
    List<String> fields = requireNonNull(REMOTES.get(kind));
    ProtoJson given = new ProtoJson(options.get(kind), fields);
    ObjectNode json = Json.object();
    ObjectNode info = json.putObject(kind);
    for (String field : fields) {
      String value =
          changes.test(kind + "." + field, given.has(field))
              ? given.text(field).strip()
              : before.path(kind).path(field).asText();
      if (!Text.isPrintable(value) || value.length() > 2048) {
        throw new BadRequestException(
            "Cannot use the remote's %s: it takes up to 2,048 characters, and no control character.",
            field);
      }
      info.put(field, value);
    }
    try {
      return FederationSettings.JSON.convertValue(json, RemoteEndpoint.class);
    } catch (IllegalArgumentException e) {
      throw Throwables.getRootCause(e) instanceof BadRequestException refused ? refused : e;
    }
  }

  private @Nullable Secret secret() {
    Secret.Plain secret = secret(options.get(SECRET));
    return secret.equals(Secret.Plain.NONE) ? null : secret;
  }

  public static Secret.Plain secret(JsonNode given) {
    // Not through ProtoJson's own refusal, which would quote a secret that was sent as a name.
    List<String> fields = List.of("token", "client_id", "client_secret");
    if (given
        .propertyStream()
        .anyMatch(
            field ->
                fields.stream().map(Json::fold).noneMatch(Json.fold(field.getKey())::equals))) {
      throw new BadRequestException("Cannot read the secret: its fields are %s.", fields);
    }
    ProtoJson json = new ProtoJson(given, fields);
    return new Secret.Plain(
        json.text("token").strip(),
        json.text("client_id").strip(),
        json.text("client_secret").strip());
  }

  private long seconds() {
    String text = schedule.text(INTERVAL).strip();
    Matcher form =
        Pattern.compile("(\\d{1,9})(\\.\\d{1,9})?s").matcher(text.isEmpty() ? "0s" : text);
    if (!form.matches()) {
      throw new BadRequestException(
          "Cannot read %s: it takes seconds, such as \"300s\".", INTERVAL);
    }
    return Long.parseLong(form.group(1));
  }

  private List<String> filters() {
    List<String> filters = scope.texts(FILTERS).stream().map(String::strip).distinct().toList();
    // An empty filter must not pass for no filter, which shows everything.
    if (filters.size() > MAX_FILTERS
        || filters.stream()
            .anyMatch(
                filter ->
                    filter.isEmpty() || filter.length() > 4096 || !Text.isPrintable(filter))) {
      throw new BadRequestException(
          "Cannot use these %s: give up to %d namespaces' names, with dots between levels.",
          FILTERS, MAX_FILTERS);
    }
    return filters;
  }
}
