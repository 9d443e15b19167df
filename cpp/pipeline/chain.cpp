#include "pipeline/chain.h"

#include "imaging/stabilise.h"
#include "restore/constraint.h"

namespace sparsesr {

Rect Chain::whole_after(std::size_t count) const {
    Rect whole = from;
    for (std::size_t pass = 0; pass < count; ++pass) whole = whole.times(passes[pass].scale);
    return whole;
}

Chain::Regions Chain::regions_for(Rect target) const {
    Regions regions{{}, {}, {}, target, std::vector<Rect>(passes.size() + 1)};
    if (constraint) {
        // The inverse of AAᵀ has no end, but fades fast unless the blur is wide.
        const double ratio = std::sqrt(to.area() / from.area());
        const int reach = 5 + int(12 * constraint->blur.width / ratio);
        regions.observed = Resize{from, to, {Kernel::nearest}}.source_of(target).grown(reach).within(from);
        regions.initial = Resize{to, from, constraint->blur}.source_of(regions.observed).joined(target);
    }
    const Resize resize = last_resize();
    regions.passes.back() = resize.from == to ? regions.initial : resize.source_of(regions.initial);
    for (std::size_t pass = passes.size(); pass--;) {
        const Detail* detail = passes[pass].detail;
        const int reach =
            detail ? std::max(detail->reach(), detail->base_reach() + base.reach()) : base.reach();
        regions.passes[pass] =
            regions.passes[pass + 1].over(passes[pass].scale).grown(reach).within(whole_after(pass));
    }
    regions.denoised = constraint ? regions.passes[0].joined(regions.observed) : regions.passes[0];
    regions.source = regions.denoised.grown(denoise.reach()).within(from);
    return regions;
}

Plane Chain::operator()(Plane low, Rect target) const {
    const Regions regions = regions_for(target);
    low.crop(regions.source);
    const Stabiliser stabiliser(conditions.noise);
    stabiliser.apply(low);
    Plane plane = denoise(std::move(low), regions.denoised, conditions);
    const Plane observed = constraint ? plane.window(regions.observed) : Plane();

    for (std::size_t pass = 0; pass < passes.size(); ++pass) {
        const auto [scale, detail] = passes[pass];
        const Conditions left{pass ? Noise{} : conditions.noise, conditions.is_coarse};
        const Rect wanted = regions.passes[pass + 1], whole = whole_after(pass);
        const Rect wider = wanted.grown(detail ? detail->base_reach() * scale : 0).within(whole.times(scale));
        Plane high = base(plane, whole, scale, wider, left.noise.sigma);
        if (detail) detail->add_to(high, plane, wanted, left);
        high.crop(wanted);
        plane = std::move(high);
    }
    if (const Resize resize = last_resize(); resize.from != to) plane = resize(plane, regions.initial);

    if (constraint) {
        const PlaneMap camera = Resize{to, from, constraint->blur}.between(plane.rect(), regions.observed);
        constrain(plane, observed, camera, constraint->weight * float(from.area() / to.area()));
    }
    plane.crop(target);
    stabiliser.undo(plane);
    return plane;
}

}  // namespace sparsesr
