package main

import (
	"image"
	"image/color"
	"math"
)

// The palette has a few shades of each band of temperature. The darker ones
// draw smooth isotherms between the bands.
const (
	bands   = 32
	shades  = 6
	hottest = 1.0 // the bands span -hottest to hottest
)

// draw returns a contour map of f, from blue for cold to red for hot.
func draw(f field) image.Image {
	level := func(i, j int) float64 {
		t := f.at(min(max(i, 1), f.size), min(max(j, 1), f.size))
		return (t/hottest + 1) / 2 * bands
	}
	img := image.NewPaletted(image.Rect(0, 0, f.size, f.size), palette())
	for i := 1; i <= f.size; i++ {
		for j := 1; j <= f.size; j++ {
			here := level(i, j)
			slope := math.Hypot(level(i+1, j)-level(i-1, j), level(i, j+1)-level(i, j-1)) / 2
			isotherm := min(max(math.Round(here), 1), bands-1)
			shade := 0
			if gap := math.Abs(here - isotherm); gap < slope { // less than a pixel away
				shade = int(math.Round((1 - gap/slope) * (shades - 1)))
			}
			band := min(max(int(here), 0), bands-1)
			img.SetColorIndex(j-1, i-1, uint8(band*shades+shade))
		}
	}
	return img
}

func palette() color.Palette {
	stops := [][3]float64{
		{16, 28, 84}, {30, 84, 160}, {66, 152, 204}, {160, 214, 226}, {250, 246, 226},
		{253, 206, 110}, {243, 132, 54}, {204, 48, 44}, {110, 8, 48},
	}
	var colours color.Palette
	for band := range bands {
		stop, along := math.Modf((float64(band) + 0.5) / bands * float64(len(stops)-1))
		from, to := stops[int(stop)], stops[int(stop)+1]
		for shade := range shades {
			light := 1 - 0.4*float64(shade)/(shades-1)
			mix := func(c int) uint8 { return uint8(light * (from[c] + along*(to[c]-from[c]))) }
			colours = append(colours, color.RGBA{R: mix(0), G: mix(1), B: mix(2), A: 255})
		}
	}
	return colours
}
