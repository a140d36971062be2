package org.lmsrec;

import com.google.gson.JsonElement;
import java.util.OptionalDouble;

/** A mean over learners. */
public final class Estimate extends JsonResult {
    Estimate(JsonElement json) {
        super(json);
    }

    public double mean() {
        return get("mean").getAsDouble();
    }

    /** Half of its 95% confidence interval. Empty for fewer than two learners. */
    public OptionalDouble margin() {
        return optional("margin").stream().mapToDouble(JsonElement::getAsDouble).findAny();
    }
}
